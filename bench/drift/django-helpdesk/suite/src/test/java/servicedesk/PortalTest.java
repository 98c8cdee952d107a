package servicedesk;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import org.junit.jupiter.api.Test;
import servicedesk.pages.KnowledgebasePage;
import servicedesk.pages.LoginPage;
import servicedesk.pages.PortalPage;

class PortalTest extends DeskTest {
    @Test
    void rejectsWrongPassword() {
        logIn("agent", "not-the-password");
        assertTrue(new LoginPage(driver).showsError(), "No login error is shown");
    }

    @Test
    void customerSubmitsTicket() {
        open("/");
        PortalPage portal = new PortalPage(driver);
        String summary = unique("Portal request");
        portal.submit("General", summary, "dana@example.com");
        assertTrue(portal.ticketCaption().contains(summary));
    }

    @Test
    void customerLooksUpTicket() {
        open("/");
        PortalPage portal = new PortalPage(driver);
        portal.lookUp("hardware-1", "carla@example.com");
        assertTrue(portal.ticketCaption().contains("Printer jams on floor two"));
        assertTrue(portal.followUps().stream().anyMatch(text -> text.contains("Reported by phone.")));
    }

    @Test
    void customerBrowsesKnowledgebase() {
        open("/");
        KnowledgebasePage kb = nav.openKnowledgebase();
        assertEquals(List.of("Accounts", "Devices"), kb.categories());
        kb.openCategory("Devices");
        assertEquals("Help with devices.", kb.categoryIntro());
        assertEquals(List.of("Order a laptop"), kb.articles());
    }
}
