package shop.pages;

import org.openqa.selenium.By;
import org.openqa.selenium.WebDriver;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.support.FindBy;

public final class AccountPage extends BasePage {
    private static final By SAVE = By.xpath("//button[text()='Save']");
    private static final By CANCEL_ORDER = By.cssSelector("[data-testid='cancel-order']");

    @FindBy(id = "username")
    private WebElement username;

    @FindBy(id = "password")
    private WebElement password;

    @FindBy(id = "go")
    private WebElement loginButton;

    @FindBy(id = "logout")
    private WebElement logoutButton;

    @FindBy(id = "walletframe")
    private WebElement walletFrame;

    public AccountPage(WebDriver driver) {
        super(driver);
    }

    public void login(String user) {
        password.sendKeys("hunter2-SECRET");
        username.sendKeys(user);
        loginButton.click();
    }

    public void logout() {
        logoutButton.click();
    }

    public boolean showsSave() {
        return visible(SAVE).isDisplayed();
    }

    public void save() {
        click(SAVE);
    }

    public void cancelOrder() {
        click(CANCEL_ORDER);
    }

    public void enterWalletCard(String number) {
        driver.switchTo().frame(walletFrame);
        visible(By.id("card")).sendKeys(number);
        driver.switchTo().defaultContent();
    }
}
