package dbconsole.pages;

import java.util.List;
import org.openqa.selenium.By;
import org.openqa.selenium.WebDriver;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.support.FindBy;

public class QueryPage extends BasePage {
    private static final By EXECUTE = By.xpath("//button[text()='Execute']");
    private static final By RESULT_ROWS = By.cssSelector("#content table tbody tr");
    private static final By PERMALINK = By.cssSelector("#content a.pull-right");
    private static final By SQL_ERROR = By.cssSelector(".has-error .help-block");
    private static final By DEFINITION_TOGGLE = By.id("toggleTableInfo");
    private static final By DEFINITION = By.cssSelector("#tableInfo pre");
    private static final By HELP = By.cssSelector("button.btn-info.dropdown-toggle");
    private static final By HELP_TOPICS = By.cssSelector("ul.dropdown-menu > li > a.sql-image");

    @FindBy(name = "sql")
    private WebElement editor;

    @FindBy(css = "button.btn-default[name='export_csv']")
    private WebElement exportCsv;

    public QueryPage(WebDriver driver) {
        super(driver);
    }

    public void execute(String sql) {
        enter(editor, sql);
        clickAndLoad(EXECUTE);
    }

    public List<String> results() {
        return getTexts(driver.findElements(RESULT_ROWS));
    }

    public boolean hasPermalink() {
        return isVisible(PERMALINK);
    }

    public boolean canExportCsv() {
        return isVisible(exportCsv);
    }

    public String sqlError() {
        return getText(SQL_ERROR);
    }

    public void toggleDefinition() {
        click(DEFINITION_TOGGLE);
    }

    public boolean isDefinitionShown() {
        return isVisible(DEFINITION);
    }

    public List<String> helpTopics() {
        click(HELP);
        return getTexts(driver.findElements(HELP_TOPICS)).stream().map(String::toLowerCase).toList();
    }
}
