package servicedesk;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.JavascriptExecutor;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.support.pagefactory.Annotations;
import org.openqa.selenium.support.ui.ExpectedConditions;
import org.openqa.selenium.support.ui.WebDriverWait;
import servicedesk.pages.DashboardPage;
import servicedesk.pages.KnowledgebasePage;
import servicedesk.pages.LoginPage;
import servicedesk.pages.NavBar;
import servicedesk.pages.PortalPage;
import servicedesk.pages.TicketFormPage;
import servicedesk.pages.TicketListPage;
import servicedesk.pages.TicketPage;

/**
 * Which element each repaired locator hits on the new release. A method is named after its case, and gets to its
 * page without another case's locator. The cases are model-labelled.
 */
class OracleTest extends DeskTest {
    private static final Pattern INLINE = Pattern.compile("By\\.(\\w+)\\(\"((?:\\\\.|[^\"\\\\])*)\"\\)");

    private static WebElement reference(String css) {
        return new WebDriverWait(driver, Duration.ofSeconds(3)).until(d -> {
            List<WebElement> matches = d.findElements(By.cssSelector(css));
            return matches.size() == 1 ? matches.get(0) : null;
        });
    }

    /** The locator of a By constant or a FindBy field. Page objects keep both private. */
    private static By locator(Class<?> page, String name) throws Exception {
        Field field = page.getDeclaredField(name);
        field.setAccessible(true);
        return field.getType() == By.class ? (By) field.get(null) : new Annotations(field).buildBy();
    }

    /** The locator at a position, counted from 1, among those written in a test method. */
    private static By inline(String test, String method, int position) throws Exception {
        String source = Files.readString(Path.of("src/test/java/servicedesk", test + ".java"));
        Matcher call = INLINE.matcher(source.substring(source.indexOf("void " + method + "(")));
        for (int i = 0; i < position; i++) {
            assertTrue(call.find(), "a locator in " + method);
        }
        return (By) By.class.getMethod(call.group(1), String.class).invoke(null, call.group(2).replaceAll("\\\\(.)", "$1"));
    }

    private static boolean holds(WebElement outer, WebElement inner) {
        return (Boolean) ((JavascriptExecutor) driver).executeScript("return arguments[0].contains(arguments[1])", outer, inner);
    }

    private static void assertFinds(By locator, String referenceCss) {
        assertEquals(List.of(reference(referenceCss)), driver.findElements(locator));
    }

    /** For a link or button, where a click on its label or icon does the same. */
    private static void assertClicks(By locator, String referenceCss) {
        WebElement control = reference(referenceCss);
        List<WebElement> found = driver.findElements(locator);
        assertTrue(found.size() == 1 && holds(control, found.get(0)), "found " + found);
    }

    /** For texts: one match in each of the containers, showing all that the container shows. */
    private static void assertReads(By locator, String containerCss) {
        List<WebElement> containers = new WebDriverWait(driver, Duration.ofSeconds(5))
                .until(ExpectedConditions.presenceOfAllElementsLocatedBy(By.cssSelector(containerCss)));
        List<WebElement> found = driver.findElements(locator);
        assertEquals(containers.size(), found.size());
        for (int i = 0; i < found.size(); i++) {
            assertTrue(holds(containers.get(i), found.get(i)), "found " + found.get(i));
            assertEquals(containers.get(i).getText().trim(), found.get(i).getText().trim());
        }
    }

    private static void openAsAgent(String path) {
        logIn("agent", PASSWORD);
        open(path);
    }

    /** Earlier runs on this server may have changed the seeded tickets. */
    private static void openFreshTicket() {
        open("/tickets/submit/");
        new TicketFormPage(driver).create("General", unique("Oracle"));
    }

    private static void submit(WebElement button) {
        ((JavascriptExecutor) driver).executeScript("window.oldPage = true; arguments[0].click()", button);
        new WebDriverWait(driver, Duration.ofSeconds(10))
                .ignoring(WebDriverException.class)
                .until(d -> ((JavascriptExecutor) d).executeScript("return !window.oldPage && document.readyState === 'complete'"));
    }

    @Test
    void all_tickets() throws Exception {
        openAsAgent("/dashboard/");
        assertClicks(locator(NavBar.class, "TICKETS"), ".sidebar a[href='/tickets/']");
    }

    @Test
    void stats() throws Exception {
        openAsAgent("/dashboard/");
        assertClicks(locator(NavBar.class, "STATS"), ".sidebar a[href='/reports/']");
    }

    @Test
    void search_button() throws Exception {
        openAsAgent("/dashboard/");
        assertClicks(locator(NavBar.class, "SEARCH_BUTTON"), "#searchform button");
    }

    @Test
    void user_settings() throws Exception {
        openAsAgent("/dashboard/");
        reference("#userDropdown").click();
        assertClicks(locator(NavBar.class, "USER_SETTINGS"), ".dropdown-menu.show a[href='/settings/']");
    }

    @Test
    void login_error() throws Exception {
        open("/login/");
        assertEquals(List.of(), driver.findElements(locator(LoginPage.class, "ERROR")));
        logIn("agent", "not-the-password");
        assertFinds(locator(LoginPage.class, "ERROR"), ".alert-danger");
    }

    @Test
    void unassigned_rows() throws Exception {
        openAsAgent("/dashboard/");
        List<WebElement> rows = driver.findElements(By.cssSelector("tr:has(a[href$='?take'])"));
        assertTrue(rows.size() > 1);
        assertEquals(rows, driver.findElements(locator(DashboardPage.class, "UNASSIGNED_ROWS")));
    }

    @Test
    void ticket_heading() throws Exception {
        logIn("agent", PASSWORD);
        for (String path : List.of("/tickets/2/", "/tickets/6/")) {
            open(path);
            assertFinds(locator(TicketPage.class, "HEADING"), "thead h3");
        }
    }

    @Test
    void hold() throws Exception {
        logIn("agent", PASSWORD);
        openFreshTicket();
        assertClicks(locator(TicketPage.class, "HOLD"), "form[action='hold/'] button");
    }

    @Test
    void take() throws Exception {
        logIn("agent", PASSWORD);
        openFreshTicket();
        assertClicks(locator(TicketPage.class, "TAKE"), "a[href='?take']");
    }

    @Test
    void manage_copies() throws Exception {
        openAsAgent("/tickets/3/");
        assertClicks(locator(TicketPage.class, "MANAGE_COPIES"), "a[href='/tickets/3/cc/']");
    }

    @Test
    void follow_up_texts() throws Exception {
        openAsAgent("/tickets/4/");
        String note = unique("Oracle note");
        reference("#commentBox").sendKeys(note);
        submit(reference("form[action='update/'] button[type='submit']"));
        List<WebElement> items = driver.findElements(By.cssSelector(".list-group-item-action"));
        List<WebElement> found = driver.findElements(locator(TicketPage.class, "FOLLOW_UP_TEXTS"));
        assertTrue(found.stream().allMatch(element -> items.stream().anyMatch(item -> holds(item, element))));
        for (String text : List.of("Reported by phone.", note)) {
            assertTrue(found.stream().anyMatch(element -> element.getText().contains(text)), text);
        }
    }

    @Test
    void accept_and_close() throws Exception {
        openAsAgent("/tickets/6/");
        assertClicks(locator(TicketPage.class, "ACCEPT_AND_CLOSE"), "a[href='?close']");
    }

    @Test
    void update_ticket() throws Exception {
        logIn("agent", PASSWORD);
        for (String path : List.of("/tickets/3/", "/tickets/4/")) {
            open(path);
            assertFinds(locator(TicketPage.class, "updateButton"), "form[action='update/'] button[type='submit']");
        }
    }

    @Test
    void ticket_titles() throws Exception {
        openAsAgent("/tickets/");
        assertReads(locator(TicketListPage.class, "TITLES"), "#ticketTable td:has(.tickettitle)");
    }

    @Test
    void apply_filter() throws Exception {
        openAsAgent("/tickets/");
        assertFinds(locator(TicketListPage.class, "APPLY_FILTER"), "#collapseOne input[type='submit']");
    }

    @Test
    void save_query_panel() throws Exception {
        openAsAgent("/tickets/?q=printer");
        assertClicks(locator(TicketListPage.class, "SAVE_QUERY_PANEL"), "#headingTwo button");
    }

    @Test
    void saved_query_note() throws Exception {
        openAsAgent("/tickets/?q=printer");
        reference("#headingTwo button").click();
        reference("#collapseTwo.show #id_title").sendKeys(unique("Oracle"));
        submit(reference("#collapseTwo input[type='submit']"));
        assertFinds(locator(TicketListPage.class, "SAVED_QUERY_NOTE"), "#collapseOne li > strong");
    }

    @Test
    void select_all() throws Exception {
        openAsAgent("/tickets/");
        assertClicks(locator(TicketListPage.class, "SELECT_ALL"), "#select_all_btn");
    }

    @Test
    void portal_submit() throws Exception {
        open("/");
        assertClicks(locator(PortalPage.class, "SUBMIT"), "form[method='post'] button[type='submit']");
    }

    @Test
    void category_titles() throws Exception {
        open("/kb/");
        assertReads(locator(KnowledgebasePage.class, "CATEGORY_TITLES"), ".card-deck .card-header");
    }

    @Test
    void article_titles() throws Exception {
        for (String path : List.of("/kb/devices/", "/kb/accounts/")) {
            open(path);
            assertReads(locator(KnowledgebasePage.class, "ARTICLE_TITLES"), "#accordion .card > .btn-link");
        }
    }

    @Test
    void category_intro() throws Exception {
        for (String path : List.of("/kb/devices/", "/kb/accounts/")) {
            open(path);
            assertFinds(locator(KnowledgebasePage.class, "CATEGORY_INTRO"), "h2 + p");
        }
    }

    @Test
    void open_category() {
        for (String name : List.of("Devices", "Accounts")) {
            open("/kb/");
            new KnowledgebasePage(driver).openCategory(name);
            assertTrue(driver.getCurrentUrl().endsWith("/kb/" + name.toLowerCase() + "/"), driver.getCurrentUrl());
        }
    }

    @Test
    void settings_heading() throws Exception {
        openAsAgent("/settings/");
        assertFinds(inline("AgentTest", "settingsShowPageSize", 1), "#content-wrapper h2");
    }
}
