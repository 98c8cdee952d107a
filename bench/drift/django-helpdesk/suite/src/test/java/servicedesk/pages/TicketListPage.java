package servicedesk.pages;

import org.openqa.selenium.By;
import org.openqa.selenium.JavascriptExecutor;
import org.openqa.selenium.WebDriver;
import org.openqa.selenium.support.ui.ExpectedConditions;

public class TicketListPage extends BasePage {
    private static final By TABLE_INFO = By.id("ticketTable_info");
    private static final By TITLES = By.cssSelector("#ticketTable tbody th a");
    private static final By TABLE_SEARCH = By.cssSelector("#ticketTable_filter input");
    private static final By NO_TICKETS = By.className("dataTables_empty");
    private static final By FILTER_TYPE = By.id("filterBuilderSelect");
    private static final By ADD_FILTER = By.id("filterBuilderButton");
    private static final By QUEUES = By.id("id_queues");
    private static final By APPLY_FILTER = By.cssSelector("input[value='Apply Filter']");
    private static final By SAVE_QUERY_PANEL = By.linkText("Save Query");
    private static final By QUERY_NAME = By.cssSelector("#collapseTwo input[name='title']");
    private static final By SAVE_QUERY = By.cssSelector("#collapseTwo input[type='submit']");
    private static final By SAVED_QUERY_NOTE = By.xpath("//p[contains(., 'currently viewing saved query')]/strong");
    private static final By SELECT_ALL = By.id("select_all");
    private static final By BULK_ACTION = By.id("id_mass_action");
    private static final By BULK_GO = By.cssSelector("#ticket_mass_update button[type='submit']");

    public TicketListPage(WebDriver driver) {
        super(driver);
    }

    public boolean lists(String title) {
        waitForRows();
        return readAll(TITLES).stream().anyMatch(text -> text.contains(title));
    }

    public void narrowTable(String text) {
        fill(TABLE_SEARCH, text);
    }

    public boolean isEmpty() {
        waitFor(NO_TICKETS);
        return !isPresent(TITLES);
    }

    public void filterByQueue(String queue) {
        choose(FILTER_TYPE, "Queue");
        click(ADD_FILTER);
        choose(QUEUES, queue);
        follow(APPLY_FILTER);
    }

    public void saveQuery(String name) {
        click(SAVE_QUERY_PANEL);
        fill(QUERY_NAME, name);
        waitForAnimations();
        follow(SAVE_QUERY);
    }

    public String savedQueryName() {
        return read(SAVED_QUERY_NOTE);
    }

    public void applyToAll(String action) {
        waitForRows();
        click(SELECT_ALL);
        choose(BULK_ACTION, action);
        follow(BULK_GO);
    }

    private void waitForRows() {
        wait.until(ExpectedConditions.textToBePresentInElementLocated(TABLE_INFO, "Showing"));
    }

    private void waitForAnimations() {
        wait.until(d -> ((JavascriptExecutor) d).executeScript("return document.getAnimations().length === 0"));
    }
}
