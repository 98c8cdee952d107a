package servicedesk.pages;

import java.util.List;
import org.openqa.selenium.By;
import org.openqa.selenium.WebDriver;

public class DashboardPage extends BasePage {
    private static final By WELCOME = By.cssSelector(".alert-warning p");
    private static final By RECENT_TICKETS = By.partialLinkText("View Tickets");
    private static final By UNASSIGNED_ROWS = By.xpath("//div[@class='panel-heading'][contains(., 'Unassigned Tickets')]/..//tbody/tr");

    public DashboardPage(WebDriver driver) {
        super(driver);
    }

    public String welcome() {
        return read(WELCOME);
    }

    public List<String> unassignedRows() {
        return readAll(UNASSIGNED_ROWS);
    }

    public TicketListPage openRecentTickets() {
        follow(RECENT_TICKETS);
        return new TicketListPage(driver);
    }
}
