package bookshop.pages;

import java.util.List;
import org.openqa.selenium.By;
import org.openqa.selenium.WebDriver;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.support.FindBy;

public class LoginPage extends BasePage {
    private static final By LOGIN_ERROR = By.cssSelector("#login_form .alert-danger");
    private static final By FIELD_ERRORS = By.cssSelector("#register_form .has-error .error-block");

    @FindBy(id = "id_login-username")
    private WebElement username;

    @FindBy(id = "id_login-password")
    private WebElement password;

    @FindBy(name = "login_submit")
    private WebElement logInButton;

    public LoginPage(WebDriver driver) {
        super(driver);
    }

    public void logIn(String email, String secret) {
        username.sendKeys(email);
        password.sendKeys(secret);
        navigate(logInButton::click);
    }

    public void register(String email, String secret) {
        fill(By.id("id_registration-email"), email);
        fill(By.id("id_registration-password1"), secret);
        fill(By.id("id_registration-password2"), secret);
        follow(By.xpath("//button[text()='Register']"));
    }

    public boolean showsLoginError() {
        return isPresent(LOGIN_ERROR);
    }

    public List<String> registrationErrors() {
        return readAll(FIELD_ERRORS);
    }
}
