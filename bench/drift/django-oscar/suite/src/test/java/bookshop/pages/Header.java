package bookshop.pages;

import org.openqa.selenium.By;
import org.openqa.selenium.WebDriver;

public class Header extends BasePage {
    private static final By LOGIN = By.id("login_link");
    private static final By LOGOUT = By.id("logout_link");
    private static final By ACCOUNT = By.linkText("Account");
    private static final By SEARCH_FIELD = By.name("q");
    private static final By SEARCH_BUTTON = By.cssSelector("input[value='Search']");
    private static final By MINI_BASKET = By.cssSelector("div.basket-mini");
    private static final By VIEW_BASKET = By.xpath("//div[contains(@class,'basket-mini')]//a[text()='View basket']");

    public Header(WebDriver driver) {
        super(driver);
    }

    public boolean isLoggedIn() {
        return isPresent(LOGOUT);
    }

    public LoginPage openLogin() {
        follow(LOGIN);
        return new LoginPage(driver);
    }

    public void logOut() {
        follow(LOGOUT);
    }

    public AccountPage openAccount() {
        follow(ACCOUNT);
        return new AccountPage(driver);
    }

    public CataloguePage search(String words) {
        fill(SEARCH_FIELD, words);
        follow(SEARCH_BUTTON);
        return new CataloguePage(driver);
    }

    public String miniBasket() {
        return read(MINI_BASKET);
    }

    public BasketPage openBasket() {
        follow(VIEW_BASKET);
        return new BasketPage(driver);
    }
}
