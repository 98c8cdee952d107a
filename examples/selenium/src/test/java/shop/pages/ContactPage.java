package shop.pages;

import org.openqa.selenium.WebDriver;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.support.FindBy;

public final class ContactPage extends BasePage {
    @FindBy(id = "email")
    private WebElement email;

    @FindBy(name = "message")
    private WebElement message;

    @FindBy(xpath = "//button[text()='Send']")
    private WebElement sendButton;

    public ContactPage(WebDriver driver) {
        super(driver);
    }

    public void send(String from, String text) {
        email.sendKeys(from);
        message.sendKeys(text);
        sendButton.click();
    }
}
