package servicedesk.pages;

import java.util.List;
import org.openqa.selenium.By;
import org.openqa.selenium.WebDriver;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.support.FindBy;

public class CopiesPage extends BasePage {
    private static final By ADD = By.cssSelector("a[href='add/'] button");
    private static final By EMAIL = By.cssSelector("#EmailCC input[name='email']");
    private static final By SAVE = By.cssSelector("#EmailCC button.btn-primary");

    @FindBy(css = ".panel-body table tbody td:first-child")
    private List<WebElement> recipients;

    public CopiesPage(WebDriver driver) {
        super(driver);
    }

    public void addEmail(String address) {
        follow(ADD);
        fill(EMAIL, address);
        follow(SAVE);
    }

    public List<String> recipients() {
        return recipients.stream().map(WebElement::getText).toList();
    }
}
