package servicedesk;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import servicedesk.pages.DashboardPage;
import servicedesk.pages.ReportsPage;

class AgentTest extends DeskTest {
    @BeforeEach
    void logInAsAgent() {
        logIn("agent", PASSWORD);
    }

    @Test
    void logsOut() {
        assertEquals("Alma Reyes", nav.userName());
        nav.logOut();
        assertTrue(nav.offersLogIn(), "Still logged in");
    }

    @Test
    void dashboardListsUnassignedTickets() {
        DashboardPage dashboard = nav.openDashboard();
        assertTrue(dashboard.welcome().startsWith("Welcome to your Helpdesk Dashboard"));
        List<String> rows = dashboard.unassignedRows();
        assertTrue(rows.stream().anyMatch(row -> row.contains("Monitor flickers")));
        assertFalse(rows.stream().anyMatch(row -> row.contains("Printer jams")));
    }

    @Test
    void settingsShowPageSize() {
        nav.openUserSettings();
        assertEquals("User Settings", driver.findElement(By.cssSelector("#body h2")).getText());
        assertEquals("25", driver.findElement(By.name("tickets_per_page")).getDomProperty("value"));
    }

    @Test
    void runsReport() {
        ReportsPage reports = nav.openStats();
        assertEquals("Reports & Statistics", reports.heading());
        assertTrue(reports.queues().containsAll(List.of("Billing", "Hardware")));
        reports.runUsersByPriority();
        assertTrue(driver.getCurrentUrl().endsWith("/reports/userpriority/"));
    }
}
