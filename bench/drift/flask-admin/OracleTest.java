package backoffice;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import backoffice.pages.CustomerFormPage;
import backoffice.pages.CustomerListPage;
import backoffice.pages.DocumentsPage;
import backoffice.pages.LoginPage;
import backoffice.pages.NavigationBar;
import backoffice.pages.ProductsPage;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.support.pagefactory.Annotations;
import org.openqa.selenium.support.ui.WebDriverWait;

/** Which element each repaired locator hits on the new release. A method is named after its case. */
class OracleTest extends BaseTest {
    private static final String ACTIVE_TAB = ".nav-tabs .nav-link.active";
    private static final Pattern INLINE = Pattern.compile("By\\.(\\w+)\\(\"((?:\\\\.|[^\"\\\\])*)\"\\)");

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

    /** The first locator written in a test method, read from its source. */
    private static By inline(String test, String method) throws Exception {
        String source = Files.readString(Path.of("src/test/java/backoffice", test + ".java"));
        Matcher call = INLINE.matcher(source);
        assertTrue(call.find(source.indexOf("void " + method + "(")), "a locator in " + method);
        return (By) By.class.getMethod(call.group(1), String.class).invoke(null, call.group(2).replaceAll("\\\\(.)", "$1"));
    }

    private static void assertFinds(By locator, String referenceCss) {
        assertEquals(List.of(reference(referenceCss)), driver.findElements(locator));
    }

    /** For a link that fills its list item, so that both show the same text. */
    private static void assertFindsLinkOrItem(By locator, String referenceCss) {
        WebElement link = reference(referenceCss);
        List<WebElement> found = driver.findElements(locator);
        assertTrue(found.equals(List.of(link)) || found.equals(link.findElements(By.xpath(".."))), "found " + found);
    }

    @Test
    void error_message() throws Exception {
        navigation.logOut().logIn("admin", "wrong");
        assertFinds(locator(LoginPage.class.getSuperclass(), "ERROR_MESSAGE"), ".alert-danger");
    }

    @Test
    void brand() throws Exception {
        assertFinds(locator(NavigationBar.class, "BRAND"), "a.navbar-brand");
    }

    @Test
    void catalog_menu() throws Exception {
        assertFinds(locator(NavigationBar.class, "CATALOG"), "nav a.dropdown-toggle");
    }

    @Test
    void current_section() throws Exception {
        for (String path : List.of("/admin/customer/", "/admin/documents/")) {
            open(path);
            assertFindsLinkOrItem(locator(NavigationBar.class, "CURRENT_SECTION"), ".navbar li.active > a");
        }
    }

    @Test
    void list_tab() throws Exception {
        open("/admin/customer/");
        assertFindsLinkOrItem(locator(CustomerListPage.class, "LIST_TAB"), ACTIVE_TAB);
    }

    @Test
    void rows() throws Exception {
        open("/admin/customer/");
        assertEquals(references(".model-list tbody tr", 20), driver.findElements(locator(CustomerListPage.class, "ROWS")));
    }

    @Test
    void cities() throws Exception {
        open("/admin/customer/");
        assertEquals(references("td.col-city", 20), driver.findElements(locator(CustomerListPage.class, "CITIES")));
    }

    @Test
    void clear_search() throws Exception {
        open("/admin/customer/?search=birch+labs");
        List<WebElement> found = driver.findElements(locator(CustomerListPage.class, "CLEAR_SEARCH"));
        assertEquals(1, found.size());
        assertTrue(references(".input-group-append a, .input-group-append a > span", 2).containsAll(found));
    }

    @Test
    void next_page() throws Exception {
        open("/admin/customer/?sort=0");
        assertFinds(locator(CustomerListPage.class, "NEXT_PAGE"), ".pagination li:nth-last-child(2) a");
    }

    @Test
    void delete_selected() throws Exception {
        open("/admin/customer/?search=cedar");
        driver.findElement(By.linkText("With selected")).click();
        assertFinds(locator(CustomerListPage.class, "DELETE_SELECTED"), "a[onclick*='modelActions']");
    }

    @Test
    void view_icon() {
        open("/admin/customer/");
        new CustomerListPage(driver).view("Birch Foods");
        assertTrue(driver.getCurrentUrl().contains("/customer/details/?id=2&"), driver.getCurrentUrl());
    }

    @Test
    void filter_option() throws Exception {
        open("/admin/customer/");
        driver.findElement(By.linkText("Add Filter")).click();
        var option = CustomerListPage.class.getDeclaredMethod("filterOption", String.class);
        option.setAccessible(true);
        assertFinds((By) option.invoke(null, "City"), ".field-filters a:first-child");
        assertFinds((By) option.invoke(null, "Active"), ".field-filters a:last-child");
    }

    @Test
    void city_field() throws Exception {
        open("/admin/customer/edit/?id=1");
        assertFinds(locator(CustomerFormPage.class, "city"), "input#city");
    }

    @Test
    void email_hint() throws Exception {
        open("/admin/customer/new/");
        assertFinds(locator(CustomerFormPage.class, "emailHint"), "#email + small");
    }

    @Test
    void contacts() throws Exception {
        open("/admin/customer/new/");
        reference("#contacts-button").click();
        reference("#contacts-button").click();
        assertEquals(references(".inline-field-list > .inline-field", 2),
                driver.findElements(locator(CustomerFormPage.class, "contacts")));
    }

    @Test
    void cancel() throws Exception {
        open("/admin/customer/new/");
        assertFinds(locator(CustomerFormPage.class, "cancel"), "a.btn-danger");
    }

    @Test
    void dialog_title() throws Exception {
        open("/admin/product/");
        new ProductsPage(driver).openCreateDialog();
        assertFinds(locator(ProductsPage.class, "DIALOG_TITLE"), ".modal-title");
    }

    @Test
    void breadcrumbs() throws Exception {
        open("/admin/documents/b/contracts");
        assertEquals(references(".breadcrumb a", 2), driver.findElements(locator(DocumentsPage.class, "BREADCRUMBS")));
    }

    @Test
    void upload() throws Exception {
        open("/admin/documents/b/contracts");
        assertFinds(locator(DocumentsPage.class, "UPLOAD"), "a[href*='/upload/']");
    }

    @Test
    void details_tab() throws Exception {
        open("/admin/customer/details/?id=2");
        assertFindsLinkOrItem(inline("CustomerListTest", "showsDetails"), ACTIVE_TAB);
    }

    @Test
    void edit_tab() throws Exception {
        open("/admin/customer/edit/?id=1");
        assertFindsLinkOrItem(inline("CustomerFormTest", "editsTheCity"), ACTIVE_TAB);
    }

    @Test
    void list_tab_after_cancel() throws Exception {
        open("/admin/customer/");
        assertFindsLinkOrItem(inline("CustomerFormTest", "cancelReturnsToTheList"), ACTIVE_TAB);
    }
}
