package servicedesk.pages;

import org.openqa.selenium.By;
import org.openqa.selenium.WebDriver;

public class NavBar extends BasePage {
    private static final By DASHBOARD = By.linkText("Dashboard");
    private static final By TICKETS = By.linkText("Tickets");
    private static final By NEW_TICKET = By.partialLinkText("New Ticket");
    private static final By STATS = By.xpath("//span[@class='nav-text'][contains(., 'Stats')]");
    private static final By KNOWLEDGEBASE = By.linkText("Knowledgebase");
    private static final By SEARCH_BOX = By.id("search_query");
    private static final By SEARCH_BUTTON = By.cssSelector("#searchform .input-group-btn button");
    private static final By USER_MENU = By.xpath("//a[@data-toggle='dropdown'][i[contains(@class, 'fa-user')]]");
    private static final By USER_SETTINGS = By.cssSelector("ul.dropdown-user a[href$='/settings/']");
    private static final By LOGOUT = By.linkText("Logout");
    private static final By LOG_IN = By.linkText("Log In");

    public NavBar(WebDriver driver) {
        super(driver);
    }

    public DashboardPage openDashboard() {
        follow(DASHBOARD);
        return new DashboardPage(driver);
    }

    public TicketListPage openTickets() {
        follow(TICKETS);
        return new TicketListPage(driver);
    }

    public TicketFormPage openNewTicket() {
        follow(NEW_TICKET);
        return new TicketFormPage(driver);
    }

    public ReportsPage openStats() {
        follow(STATS);
        return new ReportsPage(driver);
    }

    public KnowledgebasePage openKnowledgebase() {
        follow(KNOWLEDGEBASE);
        return new KnowledgebasePage(driver);
    }

    public void search(String text) {
        fill(SEARCH_BOX, text);
        follow(SEARCH_BUTTON);
    }

    public String userName() {
        return read(USER_MENU);
    }

    public void openUserSettings() {
        click(USER_MENU);
        follow(USER_SETTINGS);
    }

    public void logOut() {
        click(USER_MENU);
        follow(LOGOUT);
    }

    public boolean offersLogIn() {
        return isPresent(LOG_IN);
    }
}
