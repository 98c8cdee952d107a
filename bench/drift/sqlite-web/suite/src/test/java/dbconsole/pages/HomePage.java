package dbconsole.pages;

import org.openqa.selenium.By;
import org.openqa.selenium.WebDriver;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.support.FindBy;

public class HomePage extends BasePage {
    @FindBy(css = ".page-header input[name='table_name']")
    private WebElement newTableName;

    @FindBy(xpath = "//form[contains(@class,'pull-right')]/button")
    private WebElement createButton;

    public HomePage(WebDriver driver) {
        super(driver);
    }

    public String statistic(String label) {
        return getText(By.xpath("//div[@id='content']//th[text()='" + label + "']/following-sibling::td"));
    }

    public void createTable(String name) {
        enter(newTableName, name);
        clickAndLoad(createButton);
    }
}
