package backoffice.pages;

import org.openqa.selenium.By;
import org.openqa.selenium.WebDriver;

public class NavigationBar extends BasePage {
    private static final By BRAND = By.className("brand");
    private static final By CUSTOMERS = By.linkText("Customers");
    private static final By CATALOG = By.xpath("//a[@class='dropdown-toggle' and contains(., 'Catalog')]");
    private static final By PRODUCTS = By.cssSelector(".dropdown-menu a[href='/admin/product/']");
    private static final By CURRENT_SECTION = By.cssSelector(".navbar-inner > ul.nav > li.active > a");
    private static final By LOG_OUT = By.linkText("Log out");

    public NavigationBar(WebDriver driver) {
        super(driver);
    }

    public boolean isLoggedIn() {
        return isDisplayed(LOG_OUT);
    }

    public String brand() {
        return textOf(BRAND);
    }

    public String currentSection() {
        return textOf(CURRENT_SECTION);
    }

    public CustomerListPage openCustomers() {
        andWait(() -> click(CUSTOMERS, "the Customers menu"));
        return new CustomerListPage(driver);
    }

    public ProductsPage openProducts() {
        click(CATALOG, "the Catalog menu");
        andWait(() -> click(PRODUCTS, "the Products menu item"));
        return new ProductsPage(driver);
    }

    public LoginPage logOut() {
        andWait(() -> click(LOG_OUT, "the Log out link"));
        return new LoginPage(driver);
    }
}
