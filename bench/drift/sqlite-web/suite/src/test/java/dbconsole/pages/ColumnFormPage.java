package dbconsole.pages;

import org.openqa.selenium.WebDriver;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.support.FindBy;
import org.openqa.selenium.support.ui.Select;

public class ColumnFormPage extends BasePage {
    @FindBy(id = "id_name")
    private WebElement name;

    @FindBy(id = "id_type")
    private WebElement type;

    @FindBy(id = "id_rename_to")
    private WebElement newName;

    @FindBy(css = "form.form button[type='submit']")
    private WebElement submit;

    @FindBy(css = "form.form a.btn-default")
    private WebElement cancel;

    public ColumnFormPage(WebDriver driver) {
        super(driver);
    }

    public void add(String columnName, String columnType) {
        enter(name, columnName);
        new Select(type).selectByVisibleText(columnType);
        clickAndLoad(submit);
    }

    public void enterNewName(String columnName) {
        enter(newName, columnName);
    }

    public void cancel() {
        clickAndLoad(cancel);
    }
}
