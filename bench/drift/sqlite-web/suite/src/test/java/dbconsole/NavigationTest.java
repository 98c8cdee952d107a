package dbconsole;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dbconsole.pages.HomePage;
import dbconsole.pages.LoginPage;
import dbconsole.pages.TableTabs;
import java.util.List;
import org.junit.jupiter.api.Test;

class NavigationTest extends BaseTest {
    @Test
    void rejectsAWrongPassword() {
        LoginPage login = sidebar.logOut();
        login.logIn("wrong");
        assertTrue(login.errorMessage().contains("The password you entered is incorrect."));
    }

    @Test
    void showsTheDatabaseOverview() {
        HomePage home = new HomePage(driver);
        assertTrue(home.heading().contains("warehouse.db"), "The heading should name the database");
        assertTrue(home.statistic("Filename").endsWith("warehouse.db"));
        assertTrue(sidebar.offersHelperTables(), "The helper tables link should be shown");
    }

    @Test
    void filtersTheTableList() {
        sidebar.search("ers");
        assertEquals(List.of("customers", "orders"), sidebar.tables());
    }

    @Test
    void highlightsTheOpenTableAndTab() {
        TableTabs tabs = sidebar.openTable("products");
        assertEquals("products", sidebar.selectedTable());
        tabs.content();
        assertEquals("content", tabs.activeTab());
    }
}
