package dbconsole;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dbconsole.pages.ColumnFormPage;
import dbconsole.pages.HomePage;
import dbconsole.pages.StructurePage;
import java.util.List;
import org.junit.jupiter.api.Test;

class SchemaTest extends BaseTest {
    private static String unique(String prefix) {
        return prefix + System.currentTimeMillis() % 1_000_000;
    }

    @Test
    void createsATable() {
        String name = unique("tmp_");
        new HomePage(driver).createTable(name);
        assertTrue(driver.getCurrentUrl().contains("/" + name + "/"), "The new table should open");
    }

    @Test
    void addsAColumn() {
        String name = unique("extra_");
        StructurePage structure = sidebar.openTable("staging").structure();
        structure.addColumn().add(name, "TEXT");
        assertTrue(structure.columnNames().contains(name), "The new column should be listed");
    }

    @Test
    void cancelsRenamingAColumn() {
        StructurePage structure = sidebar.openTable("customers").structure();
        ColumnFormPage form = structure.renameColumn("city");
        form.enterNewName("town");
        form.cancel();
        assertEquals(List.of("id", "name", "city"), structure.columnNames());
    }

    @Test
    void showsTheSqlOfAnIndex() {
        StructurePage structure = sidebar.openTable("orders").structure();
        assertTrue(structure.canAddIndex(), "The button for a new index should be shown");
        structure.showIndexSql("orders_by_customer");
        assertEquals("orders_by_customer", structure.dialogTitle());
        assertTrue(structure.dialogBody().contains("CREATE INDEX"));
    }
}
