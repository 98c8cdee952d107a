package bookshop.pages;

import org.openqa.selenium.By;
import org.openqa.selenium.WebDriver;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.support.FindBy;
import org.openqa.selenium.support.ui.Select;

public class AccountPage extends BasePage {
    private static final By EDIT_PROFILE = By.linkText("Edit profile");
    private static final By SAVE = By.xpath("//form//button[normalize-space()='Save']");
    private static final By PROFILE_NAME = By.xpath("//tr[th='Name']/td");
    private static final By ADD_ADDRESS = By.linkText("Add a new address");
    private static final By ADDRESS_MENU = By.cssSelector("table .btn-group .dropdown-toggle");
    private static final By SET_DEFAULT = By.partialLinkText("default shipping address");

    @FindBy(css = "td span.label-success")
    private WebElement addressBadge;

    @FindBy(css = "aside .nav-pills li.active")
    private WebElement currentSection;

    public AccountPage(WebDriver driver) {
        super(driver);
    }

    public void openSection(String name) {
        follow(By.linkText(name));
    }

    public String currentSection() {
        return currentSection.getText();
    }

    public void rename(String firstName, String lastName) {
        follow(EDIT_PROFILE);
        fill(By.name("first_name"), firstName);
        fill(By.name("last_name"), lastName);
        follow(SAVE);
    }

    public String name() {
        return read(PROFILE_NAME);
    }

    public void addAddress(String street) {
        follow(ADD_ADDRESS);
        fill(By.name("first_name"), "Nora");
        fill(By.name("last_name"), "Quill");
        fill(By.name("line1"), street);
        fill(By.name("line4"), "London");
        fill(By.name("postcode"), "N1 9GU");
        new Select(waitFor(By.name("country"))).selectByVisibleText("United Kingdom");
        follow(SAVE);
    }

    public void makeDefaultForShipping() {
        click(ADDRESS_MENU);
        follow(SET_DEFAULT);
    }

    public String addressBadge() {
        return addressBadge.getText();
    }
}
