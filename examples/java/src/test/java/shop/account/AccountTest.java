package shop.account;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;

import org.testng.annotations.Test;
import shop.pages.LoginPage;
import shop.support.BaseTest;

public final class AccountTest extends BaseTest {
    @Test(description = "signs in")
    public void signsIn() {
        LoginPage login = shop.openLogin().signIn("shopper", "example-password");
        assertThat(login.status()).hasText("Signed in as shopper");
    }
}
