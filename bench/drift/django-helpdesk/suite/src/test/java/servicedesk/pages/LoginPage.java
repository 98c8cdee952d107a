package servicedesk.pages;

import org.openqa.selenium.By;
import org.openqa.selenium.WebDriver;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.support.FindBy;

public class LoginPage extends BasePage {
    private static final By ERROR = By.cssSelector(".login-panel .alert-danger");

    @FindBy(name = "username")
    private WebElement username;

    @FindBy(name = "password")
    private WebElement password;

    @FindBy(css = "input[type='submit'][value='Login']")
    private WebElement loginButton;

    public LoginPage(WebDriver driver) {
        super(driver);
    }

    public void logIn(String user, String secret) {
        username.sendKeys(user);
        password.sendKeys(secret);
        navigate(loginButton::click);
    }

    public boolean showsError() {
        return isPresent(ERROR);
    }
}
