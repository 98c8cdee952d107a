package servicedesk;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import servicedesk.pages.CopiesPage;
import servicedesk.pages.TicketListPage;
import servicedesk.pages.TicketPage;

class TicketTest extends DeskTest {
    @BeforeEach
    void logInAsAgent() {
        logIn("agent", PASSWORD);
    }

    @Test
    void showsTicketDetails() {
        open("/tickets/2/");
        TicketPage ticket = new TicketPage(driver);
        assertEquals("2. Laptop battery drains [Open]", ticket.heading());
        assertEquals("Laptop battery drains since Monday.", ticket.description());
        assertEquals("Bruno Keller", ticket.owner());
    }

    @Test
    void takesAndHoldsTicket() {
        TicketPage ticket = nav.openNewTicket().create("General", unique("Take"));
        ticket.take();
        assertEquals("Alma Reyes", ticket.owner());
        ticket.toggleHold();
        assertTrue(ticket.heading().contains("On Hold"));
    }

    @Test
    void editsTicket() {
        TicketPage ticket = nav.openNewTicket().create("General", unique("Draft"));
        String summary = unique("Final");
        ticket.edit().rename(summary);
        assertTrue(ticket.heading().contains(summary));
        ticket.changePriority("2. High");
        assertEquals("2. High", ticket.priority());
    }

    @Test
    void addsPrivateNote() {
        open("/tickets/4/");
        TicketPage ticket = new TicketPage(driver);
        String note = unique("Called the customer");
        ticket.addPrivateNote(note);
        assertTrue(ticket.followUps().stream().anyMatch(text -> text.contains(note)));
        assertTrue(ticket.hasPrivateFollowUp());
    }

    @Test
    void resolvesAndClosesTicket() {
        TicketPage ticket = nav.openNewTicket().create("General", unique("Resolve"));
        ticket.resolve("Replaced the cable.");
        assertTrue(ticket.heading().endsWith("[Resolved]"));
        ticket.acceptAndClose();
        assertTrue(ticket.heading().endsWith("[Closed]"));
    }

    @Test
    void addsCopyRecipient() {
        open("/tickets/3/");
        CopiesPage copies = new TicketPage(driver).manageCopies();
        String address = unique("copy") + "@example.com";
        copies.addEmail(address);
        assertTrue(copies.recipients().contains(address));
    }

    @Test
    void deletesTicket() {
        String summary = unique("Obsolete");
        nav.openNewTicket().create("General", summary).delete();
        open("/tickets/?q=" + summary);
        assertTrue(new TicketListPage(driver).isEmpty());
    }
}
