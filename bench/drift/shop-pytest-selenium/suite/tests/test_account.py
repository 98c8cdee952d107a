class TestSession:
    def test_logs_in(self, account):
        account.open("/login").login("ann")
        assert account.status == "Hi ann"

    def test_logs_out(self, account):
        account.open("/account").logout()


class TestAccount:
    def test_shows_the_profile_form(self, account):
        assert account.open("/profile").shows_save()

    def test_saves_the_profile(self, account):
        account.open("/profile").save()
        assert account.status == "Saved"

    def test_cancels_an_order(self, account):
        account.open("/order").cancel("order")
        assert account.status == "Cancelled"

    def test_enters_a_card_in_the_wallet(self, account):
        account.open("/wallet").enter_wallet_card("4242")
