package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import shop.pages.AccountPage;

class AccountTest extends BaseTest {
    private AccountPage account;

    @BeforeEach
    void createPage() {
        account = new AccountPage(driver);
    }

    @Test
    void logsIn() {
        visit("/login");
        account.login("ann");
        assertEquals("Hi ann", account.status());
    }

    @Test
    void logsOut() {
        visit("/account");
        account.logout();
    }

    @Test
    void showsProfileForm() {
        visit("/profile");
        assertTrue(account.showsSave());
    }

    @Test
    void savesProfile() {
        visit("/profile");
        account.save();
        assertEquals("Saved", account.status());
    }

    @Test
    void cancelsOrder() {
        visit("/order");
        account.cancelOrder();
        assertEquals("Cancelled", account.status());
    }

    @Test
    void entersCardInWallet() {
        visit("/wallet");
        account.enterWalletCard("4242");
    }
}
