package dbconsole.pages;

import org.openqa.selenium.WebDriver;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.support.FindBy;

public class ImportPage extends BasePage {
    @FindBy(xpath = "//button[@class='btn btn-primary' and text()='Import']")
    private WebElement importButton;

    public ImportPage(WebDriver driver) {
        super(driver);
    }

    public void submit() {
        clickAndLoad(importButton);
    }
}
