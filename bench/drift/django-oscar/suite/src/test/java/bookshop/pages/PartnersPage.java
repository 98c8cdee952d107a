package bookshop.pages;

import java.util.List;
import org.openqa.selenium.By;
import org.openqa.selenium.WebDriver;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.support.FindBy;

public class PartnersPage extends BasePage {
    private static final By CREATE = By.cssSelector(".page-header a.btn-primary");
    private static final By NAME = By.id("id_name");
    private static final By SAVE = By.cssSelector("form button.btn-primary");
    private static final By RESET = By.cssSelector("form.form-inline a.btn-default");

    @FindBy(css = "form.order_table td > a")
    private List<WebElement> names;

    public PartnersPage(WebDriver driver) {
        super(driver);
    }

    public void create(String name) {
        follow(CREATE);
        fill(NAME, name);
        follow(SAVE);
    }

    public void search(String name) {
        fill(NAME, name);
        follow(By.xpath("//button[text()='Search']"));
    }

    public void reset() {
        follow(RESET);
    }

    public List<String> names() {
        return names.stream().map(WebElement::getText).toList();
    }
}
