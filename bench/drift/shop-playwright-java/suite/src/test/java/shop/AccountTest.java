package shop;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;

import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;
import shop.pages.AccountPage;

public final class AccountTest extends BaseTest {
    private AccountPage account;

    @BeforeMethod
    public void createPage() {
        account = new AccountPage(page);
    }

    @Test
    public void logsIn() {
        page.navigate("/login");
        account.login("ann");
        assertThat(account.status()).hasText("Hi ann");
    }

    @Test
    public void logsOut() {
        page.navigate("/account");
        account.logout().click();
    }

    @Test
    public void showsProfileForm() {
        page.navigate("/profile");
        assertThat(account.save()).isVisible();
    }

    @Test
    public void savesProfile() {
        page.navigate("/profile");
        account.save().click();
        assertThat(account.status()).hasText("Saved");
    }

    @Test
    public void cancelsOrder() {
        page.navigate("/order");
        account.cancelOrder().click();
        assertThat(account.status()).hasText("Cancelled");
    }

    @Test
    public void entersCardInWallet() {
        page.navigate("/wallet");
        account.walletCard().fill("4242");
    }
}
