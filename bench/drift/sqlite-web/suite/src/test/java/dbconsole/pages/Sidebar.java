package dbconsole.pages;

import java.util.List;
import org.openqa.selenium.By;
import org.openqa.selenium.WebDriver;

public class Sidebar extends BasePage {
    private static final By SEARCH = By.id("table-search");
    private static final By TABLES = By.cssSelector("#sidebar ul.nav-stacked li.table-link a");
    private static final By SELECTED_TABLE = By.cssSelector("li.table-link.active > a");
    private static final By HELPER_TOGGLE = By.id("toggle-helper-tables");
    private static final By LOG_OUT = By.linkText("Log-out");

    public Sidebar(WebDriver driver) {
        super(driver);
    }

    public boolean isLoggedIn() {
        return isVisible(SEARCH);
    }

    public void search(String text) {
        enter(waitFor(SEARCH), text);
    }

    public List<String> tables() {
        return getTexts(driver.findElements(TABLES)).stream().map(String::toLowerCase).toList();
    }

    public String selectedTable() {
        return getText(SELECTED_TABLE).toLowerCase();
    }

    public boolean offersHelperTables() {
        return isVisible(HELPER_TOGGLE);
    }

    public TableTabs openTable(String name) {
        clickAndLoad(By.xpath("//div[@id='sidebar']//a[normalize-space()='" + name + "']"));
        return new TableTabs(driver);
    }

    public LoginPage logOut() {
        clickAndLoad(LOG_OUT);
        return new LoginPage(driver);
    }
}
