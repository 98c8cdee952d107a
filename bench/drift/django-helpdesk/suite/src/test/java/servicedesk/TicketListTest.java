package servicedesk;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import servicedesk.pages.TicketListPage;
import servicedesk.pages.TicketPage;

class TicketListTest extends DeskTest {
    @BeforeEach
    void logInAsAgent() {
        logIn("agent", PASSWORD);
    }

    @Test
    void searchesByKeyword() {
        nav.search("battery");
        TicketListPage list = new TicketListPage(driver);
        assertTrue(list.lists("Laptop battery drains"));
        assertFalse(list.lists("Monitor flickers"));
    }

    @Test
    void filtersByQueue() {
        TicketListPage list = nav.openTickets();
        list.filterByQueue("Billing");
        assertTrue(list.lists("Refund not received"));
        assertFalse(list.lists("Monitor flickers"));
    }

    @Test
    void narrowsTableToNothing() {
        TicketListPage list = nav.openDashboard().openRecentTickets();
        list.narrowTable("zeppelin");
        assertTrue(list.isEmpty());
    }

    @Test
    void savesQuery() {
        open("/tickets/?q=printer");
        TicketListPage list = new TicketListPage(driver);
        String name = unique("Printers");
        list.saveQuery(name);
        assertTrue(list.savedQueryName().contains(name));
    }

    @Test
    void closesTicketsInBulk() {
        String summary = unique("Bulk");
        TicketPage ticket = nav.openNewTicket().create("General", summary);
        String address = driver.getCurrentUrl();
        open("/tickets/?q=" + summary);
        new TicketListPage(driver).applyToAll("Close (Don't Send E-Mail)");
        driver.get(address);
        assertTrue(ticket.heading().endsWith("[Closed]"));
    }
}
