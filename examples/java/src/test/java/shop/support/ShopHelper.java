package shop.support;

import com.microsoft.playwright.Page;
import shop.pages.CartPage;
import shop.pages.CatalogPage;
import shop.pages.ContactPage;
import shop.pages.LoginPage;
import shop.pages.PaymentsPage;
import shop.pages.RecommendationsPage;

/** The way into each page of the shop, so that tests know no addresses. */
public final class ShopHelper {
    private final Page page;

    ShopHelper(Page page) {
        this.page = page;
    }

    public PaymentsPage openPayments() {
        page.navigate("/payment");
        return new PaymentsPage(page);
    }

    public CartPage openCart() {
        page.navigate("/cart");
        return new CartPage(page);
    }

    public CatalogPage openCatalog() {
        page.navigate("/");
        return new CatalogPage(page);
    }

    public RecommendationsPage openRecommendations() {
        page.navigate("/recommendations");
        return new RecommendationsPage(page);
    }

    public LoginPage openLogin() {
        page.navigate("/login");
        return new LoginPage(page);
    }

    public ContactPage openContact() {
        page.navigate("/contact");
        return new ContactPage(page);
    }
}
