package dbconsole;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dbconsole.pages.QueryPage;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class QueryTest extends BaseTest {
    private QueryPage query;

    @BeforeEach
    void openQueryTab() {
        query = sidebar.openTable("customers").query();
    }

    @Test
    void runsASelect() {
        query.execute("SELECT name FROM customers WHERE city = 'Oslo'");
        assertEquals(List.of("Alder Foods", "Cedar Works"), query.results());
        assertTrue(query.canExportCsv(), "The results should be exportable");
        assertTrue(query.hasPermalink(), "The results should have a permalink");
    }

    @Test
    void reportsBadSql() {
        query.execute("SELECT * FROM suppliers");
        assertTrue(query.sqlError().contains("no such table: suppliers"));
    }

    @Test
    void showsTheTableDefinition() {
        query.toggleDefinition();
        assertTrue(query.isDefinitionShown(), "The definition should be shown");
    }

    @Test
    void listsHelpTopics() {
        assertTrue(query.helpTopics().contains("insert"), "The help should cover INSERT");
    }
}
