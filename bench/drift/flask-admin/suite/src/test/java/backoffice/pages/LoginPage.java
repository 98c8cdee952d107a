package backoffice.pages;

import org.openqa.selenium.WebDriver;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.support.FindBy;

public class LoginPage extends BasePage {
    @FindBy(id = "username")
    private WebElement username;

    @FindBy(name = "password")
    private WebElement password;

    @FindBy(css = "button[type='submit']")
    private WebElement logInButton;

    public LoginPage(WebDriver driver) {
        super(driver);
    }

    public void logIn(String user, String secret) {
        username.sendKeys(user);
        password.sendKeys(secret);
        andWait(logInButton::click);
    }
}
