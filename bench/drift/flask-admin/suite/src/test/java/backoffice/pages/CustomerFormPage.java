package backoffice.pages;

import java.util.List;
import org.openqa.selenium.NoSuchElementException;
import org.openqa.selenium.WebDriver;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.support.FindBy;

public class CustomerFormPage extends BasePage {
    @FindBy(id = "name")
    private WebElement name;

    @FindBy(id = "email")
    private WebElement email;

    @FindBy(xpath = "//label[@for='city']/../following-sibling::div//input")
    private WebElement city;

    @FindBy(css = "p.help-block")
    private WebElement emailHint;

    @FindBy(css = ".control-group.error ul.input-errors li")
    private List<WebElement> fieldErrors;

    @FindBy(id = "contacts-button")
    private WebElement addContact;

    @FindBy(css = "#contacts .inline-field.well")
    private List<WebElement> contacts;

    @FindBy(id = "contacts-0-phone")
    private WebElement firstPhone;

    @FindBy(css = "input[value='Save']")
    private WebElement save;

    @FindBy(css = ".controls a.btn-danger")
    private WebElement cancel;

    public CustomerFormPage(WebDriver driver) {
        super(driver);
    }

    public void fill(String customerName, String address) {
        name.sendKeys(customerName);
        email.sendKeys(address);
    }

    public void setCity(String value) {
        city.clear();
        city.sendKeys(value);
    }

    public boolean hasEmailHint() {
        try {
            return emailHint.isDisplayed();
        } catch (NoSuchElementException e) {
            return false;
        }
    }

    public List<String> errors() {
        return fieldErrors.stream().map(WebElement::getText).toList();
    }

    public void addContact(String phone) {
        addContact.click();
        firstPhone.sendKeys(phone);
    }

    public int contactCount() {
        return contacts.size();
    }

    public void save() {
        andWait(save::click);
    }

    public void cancel() {
        andWait(cancel::click);
    }
}
