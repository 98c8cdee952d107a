package bookshop.pages;

import org.openqa.selenium.By;
import org.openqa.selenium.WebDriver;

public class DashboardPage extends BasePage {
    private static final By GREETING = By.cssSelector(".navbar-accounts .navbar-right em");
    private static final By TOTAL_PRODUCTS = By.xpath("//aside/label[contains(.,'Total Products')]/span");
    private static final By RETURN_TO_SITE = By.linkText("Return to site");

    public DashboardPage(WebDriver driver) {
        super(driver);
    }

    public boolean isLoggedIn() {
        return isPresent(By.linkText("Log out"));
    }

    public String userName() {
        return read(GREETING);
    }

    public int totalProducts() {
        return Integer.parseInt(read(TOTAL_PRODUCTS));
    }

    public void goTo(String menu, String item) {
        click(By.xpath("//a[@class='dropdown-toggle'][contains(.,'" + menu + "')]"));
        follow(By.linkText(item));
    }

    public void returnToSite() {
        follow(RETURN_TO_SITE);
    }
}
