package dbconsole.pages;

import java.util.List;
import org.openqa.selenium.By;
import org.openqa.selenium.WebDriver;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.support.FindBy;

public class StructurePage extends BasePage {
    private static final By ADD_COLUMN = By.linkText("ADD COLUMN");
    private static final By COLUMN_NAMES = By.xpath("//h3[@id='columns']/following-sibling::table[1]/tbody/tr/td[1]");
    private static final By DIALOG_TITLE = By.cssSelector("#sql-modal h4.modal-title");
    private static final By DIALOG_BODY = By.cssSelector("#sql-modal .modal-body");

    @FindBy(css = "#indexes .pull-right a.btn")
    private WebElement addIndex;

    public StructurePage(WebDriver driver) {
        super(driver);
    }

    public List<String> columnNames() {
        return getTexts(driver.findElements(COLUMN_NAMES));
    }

    public ColumnFormPage addColumn() {
        clickAndLoad(ADD_COLUMN);
        return new ColumnFormPage(driver);
    }

    public ColumnFormPage renameColumn(String name) {
        WebElement row = waitFor(By.xpath(String.format("//tr[td/code[text()='%s']]", name)));
        clickAndLoad(row.findElement(By.linkText("Rename")));
        return new ColumnFormPage(driver);
    }

    public boolean canAddIndex() {
        return isVisible(addIndex);
    }

    public void showIndexSql(String name) {
        click(By.cssSelector("a.view-sql[data-name='" + name + "']"));
    }

    public String dialogTitle() {
        return getText(DIALOG_TITLE);
    }

    public String dialogBody() {
        return getText(DIALOG_BODY);
    }
}
