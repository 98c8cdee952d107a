package dbconsole;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dbconsole.pages.BasePage;
import dbconsole.pages.ColumnFormPage;
import dbconsole.pages.ContentPage;
import dbconsole.pages.QueryPage;
import dbconsole.pages.Sidebar;
import dbconsole.pages.StructurePage;
import dbconsole.pages.TableTabs;
import java.lang.reflect.Field;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.support.pagefactory.Annotations;
import org.openqa.selenium.support.ui.WebDriverWait;

/** Which element each repaired locator hits on the new release. A method is named after its case. */
class OracleTest extends BaseTest {
    private static List<WebElement> references(String css, int count) {
        return new WebDriverWait(driver, Duration.ofSeconds(3)).until(d -> {
            List<WebElement> matches = d.findElements(By.cssSelector(css));
            return matches.size() == count ? matches : null;
        });
    }

    private static WebElement reference(String css) {
        return references(css, 1).get(0);
    }

    /** The locator of a By constant or a FindBy field. Page objects keep both private. */
    private static By locator(Class<?> page, String name) throws Exception {
        Field field = page.getDeclaredField(name);
        field.setAccessible(true);
        return field.getType() == By.class ? (By) field.get(null) : new Annotations(field).buildBy();
    }

    private static void assertFinds(By locator, String referenceCss) {
        assertEquals(List.of(reference(referenceCss)), driver.findElements(locator));
    }

    /** For a link or span that fills its list item, so that both show the same text. */
    private static void assertFindsLinkOrItem(By locator, String referenceCss) {
        WebElement link = reference(referenceCss);
        List<WebElement> found = driver.findElements(locator);
        assertTrue(found.equals(List.of(link)) || found.equals(link.findElements(By.xpath(".."))), "found " + found);
    }

    private static void execute(String sql) {
        open("/customers/query/");
        new QueryPage(driver).execute(sql);
    }

    @Test
    void heading() throws Exception {
        open("/");
        List<WebElement> found = driver.findElements(locator(BasePage.class, "HEADING"));
        assertEquals(1, found.size());
        assertTrue(references(".navbar-nav, .navbar-nav > li, .navbar-nav > li > a", 3).containsAll(found));
    }

    @Test
    void tables() throws Exception {
        open("/");
        List<WebElement> found = driver.findElements(locator(Sidebar.class, "TABLES"));
        List<WebElement> links = driver.findElements(By.cssSelector("li.table-link > a"));
        assertTrue(links.size() >= 4);
        assertTrue(found.equals(links) || found.equals(driver.findElements(By.cssSelector("li.table-link"))));
    }

    @Test
    void selected_table() throws Exception {
        for (String path : List.of("/products/", "/orders/")) {
            open(path);
            assertFindsLinkOrItem(locator(Sidebar.class, "SELECTED_TABLE"), ".table-link > a.active");
        }
    }

    @Test
    void active_tab() throws Exception {
        for (String path : List.of("/products/content/", "/products/")) {
            open(path);
            assertFindsLinkOrItem(locator(TableTabs.class, "ACTIVE"), ".nav-tabs a.active");
        }
    }

    @Test
    void add_column() throws Exception {
        open("/staging/");
        assertFinds(locator(StructurePage.class, "ADD_COLUMN"), "a[href$='/add-column/']");
    }

    @Test
    void column_names() throws Exception {
        open("/orders/");
        List<WebElement> found = driver.findElements(locator(StructurePage.class, "COLUMN_NAMES"));
        String cells = "tr:has(a[href*='/rename-column/']) > td:first-child";
        assertTrue(found.equals(references(cells, 3)) || found.equals(references(cells + " > code", 3)));
    }

    @Test
    void dialog_title() throws Exception {
        open("/orders/");
        reference("a.view-sql").click();
        reference("#sql-modal.show");
        assertFinds(locator(StructurePage.class, "DIALOG_TITLE"), "#sql-modal .modal-title");
    }

    @Test
    void add_index() throws Exception {
        open("/orders/");
        assertFinds(locator(StructurePage.class, "addIndex"), "a[href$='/add-index/']");
    }

    @Test
    void cancel() throws Exception {
        open("/customers/rename-column/?rename=city");
        assertFinds(locator(ColumnFormPage.class, "cancel"), "#content form a.btn");
    }

    @Test
    void next_page() throws Exception {
        open("/orders/content/");
        assertFinds(locator(ContentPage.class, "NEXT"), ".pagination li:nth-child(4) a");
    }

    @Test
    void previous_page() throws Exception {
        open("/orders/content/?page=3");
        assertFinds(locator(ContentPage.class, "PREVIOUS"), ".pagination li:nth-child(2) a");
    }

    @Test
    void page_indicator() throws Exception {
        open("/orders/content/?page=2");
        assertFindsLinkOrItem(locator(ContentPage.class, "PAGE_INDICATOR"), ".pagination li:nth-child(3) span");
    }

    @Test
    void row_summary() throws Exception {
        open("/products/content/?ordering=stock");
        assertFinds(locator(ContentPage.class, "ROW_SUMMARY"), ".navbar-text small");
    }

    @Test
    void permalink() throws Exception {
        execute("SELECT name FROM customers WHERE city = 'Oslo'");
        assertFinds(locator(QueryPage.class, "PERMALINK"), "#content a.float-right[href*='sql=']");
    }

    @Test
    void sql_error() throws Exception {
        execute("SELECT * FROM suppliers");
        assertFinds(locator(QueryPage.class, "SQL_ERROR"), ".invalid-feedback");
    }

    @Test
    void help() throws Exception {
        open("/customers/query/");
        assertFinds(locator(QueryPage.class, "HELP"), "#sqlHelpButton");
    }

    @Test
    void help_topics() throws Exception {
        open("/customers/query/");
        reference("#sqlHelpButton").click();
        List<WebElement> topics = driver.findElements(By.cssSelector("a.sql-image"));
        assertTrue(topics.size() > 1);
        assertEquals(topics, driver.findElements(locator(QueryPage.class, "HELP_TOPICS")));
    }

    @Test
    void export_csv() throws Exception {
        execute("SELECT name FROM customers WHERE city = 'Oslo'");
        assertFinds(locator(QueryPage.class, "exportCsv"), "button[name='export_csv']");
    }
}
