package bookshop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import bookshop.pages.AccountPage;
import bookshop.pages.BasePage;
import bookshop.pages.BasketPage;
import bookshop.pages.CataloguePage;
import bookshop.pages.CheckoutPage;
import bookshop.pages.DashboardPage;
import bookshop.pages.Header;
import bookshop.pages.LoginPage;
import bookshop.pages.PartnersPage;
import bookshop.pages.ProductAdminPage;
import bookshop.pages.ProductPage;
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

/**
 * Which element each repaired locator hits on the new release. A method is named after its case, and gets to its
 * page without another case's locator. The cases are model-labelled.
 */
class OracleTest extends ShopTest {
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
        String source = Files.readString(Path.of("src/test/java/bookshop", test + ".java"));
        Matcher call = INLINE.matcher(source.substring(source.indexOf("void " + method + "(")));
        for (int i = 0; i < position; i++) {
            assertTrue(call.find(), "a locator in " + method);
        }
        return (By) By.class.getMethod(call.group(1), String.class).invoke(null, call.group(2).replaceAll("\\\\(.)", "$1"));
    }

    private static void assertFinds(By locator, String referenceCss) {
        assertEquals(List.of(reference(referenceCss)), driver.findElements(locator));
    }

    /** For an element that is all its parent holds, so that both show the same text. */
    private static void assertFindsItOrParent(By locator, String referenceCss) {
        WebElement element = reference(referenceCss);
        List<WebElement> found = driver.findElements(locator);
        assertTrue(found.equals(List.of(element)) || found.equals(element.findElements(By.xpath(".."))), "found " + found);
    }

    private static void assertAt(String path) {
        assertTrue(driver.getCurrentUrl().endsWith(path), driver.getCurrentUrl());
    }

    private void openFilledBasket() {
        open("/catalogue/glass-mountain_7/");
        new ProductPage(driver).addToBasket();
        open("/basket/");
    }

    private void openAsManager(String path) {
        header.openLogin().logIn("manager@example.com", PASSWORD);
        open(path);
    }

    @Test
    void current_crumb() throws Exception {
        for (String path : List.of("/catalogue/category/reference/cookery_3/", "/catalogue/category/fiction_4/")) {
            open(path);
            assertFinds(locator(BasePage.class, "CURRENT_CRUMB"), ".breadcrumb > [aria-current='page']");
        }
    }

    @Test
    void search_button() throws Exception {
        assertFinds(locator(Header.class, "SEARCH_BUTTON"), "#id_q + button");
    }

    /** Only the first match counts: on the old release too, the locator also matches the link in the menu. */
    @Test
    void view_basket() throws Exception {
        openFilledBasket();
        open("/catalogue/");
        assertEquals(reference(".basket-mini button[onclick]"), driver.findElement(locator(Header.class, "VIEW_BASKET")));
    }

    @Test
    void next_page() throws Exception {
        By next = locator(CataloguePage.class, "NEXT_PAGE");
        assertFindsItOrParent(next, "a[href$='page=2']");
        open("/catalogue/?page=2");
        assertEquals(List.of(), driver.findElements(next), "The last page only has a link back");
    }

    @Test
    void page_number() throws Exception {
        open("/catalogue/?page=2");
        assertFindsItOrParent(locator(CataloguePage.class, "PAGE_NUMBER"), "span.page-link");
    }

    @Test
    void category() {
        catalogue.chooseCategory("Cookery");
        assertAt("/cookery_3/");
        catalogue.chooseCategory("Fiction");
        assertAt("/fiction_4/");
    }

    @Test
    void in_stock_tick() throws Exception {
        By tick = locator(ProductPage.class, "IN_STOCK_TICK");
        open("/catalogue/glass-mountain_7/");
        assertFinds(tick, ".product_main .instock > i");
        open("/catalogue/empty-orchard_5/");
        reference(".product_main .outofstock > i");
        assertEquals(List.of(), driver.findElements(tick), "A sold-out book has another icon");
    }

    @Test
    void field_errors() throws Exception {
        header.openLogin().register("ada@example.com", PASSWORD);
        assertFinds(locator(LoginPage.class, "FIELD_ERRORS"), "#id_registration-email + span");
    }

    @Test
    void update_quantity() throws Exception {
        openFilledBasket();
        assertFinds(locator(BasketPage.class, "UPDATE"), "#id_form-0-quantity + div > button");
    }

    @Test
    void order_total() throws Exception {
        openFilledBasket();
        assertFindsItOrParent(locator(BasketPage.class, "ORDER_TOTAL"), "#basket_totals h3.price_color");
    }

    @Test
    void shipping_address() throws Exception {
        registerNewCustomer();
        openFilledBasket();
        CheckoutPage checkout = new BasketPage(driver).checkOut();
        checkout.shipTo("Nora", "Quill", "4 Mill Lane");
        checkout.preview();
        assertFinds(locator(CheckoutPage.class, "SHIPPING_ADDRESS"), "address");
    }

    @Test
    void address_badge() throws Exception {
        registerNewCustomer();
        open("/accounts/addresses/");
        AccountPage account = new AccountPage(driver);
        account.addAddress("4 Mill Lane");
        account.makeDefaultForShipping();
        assertFinds(locator(AccountPage.class, "addressBadge"), "td > .badge");
    }

    @Test
    void current_section() throws Exception {
        registerNewCustomer();
        for (String path : List.of("/accounts/profile/", "/accounts/addresses/")) {
            open(path);
            assertFindsItOrParent(locator(AccountPage.class, "currentSection"), "aside a[href='" + path + "']");
        }
    }

    @Test
    void greeting() throws Exception {
        openAsManager("/dashboard/");
        assertFinds(locator(DashboardPage.class, "GREETING"), "#top_nav_bar em");
    }

    @Test
    void dashboard_menu() {
        openAsManager("/dashboard/");
        DashboardPage dashboard = new DashboardPage(driver);
        dashboard.goTo("Catalogue", "Products");
        assertAt("/dashboard/catalogue/");
        dashboard.goTo("Fulfilment", "Partners");
        assertAt("/dashboard/partners/");
    }

    @Test
    void product_search() throws Exception {
        openAsManager("/dashboard/catalogue/");
        assertFinds(locator(ProductAdminPage.class, "SEARCH"), "form:has(#id_title) button");
    }

    @Test
    void price() throws Exception {
        openAsManager("/dashboard/catalogue/products/1/");
        new ProductAdminPage(driver).openStockTab();
        assertFinds(locator(ProductAdminPage.class, "PRICE"), "input[name='stockrecords-0-price']");
    }

    @Test
    void reset_search() throws Exception {
        openAsManager("/dashboard/partners/?name=Northern");
        assertFinds(locator(PartnersPage.class, "RESET"), "form a[href='/dashboard/partners/']");
    }

    @Test
    void bulk_submit() throws Exception {
        openAsManager("/dashboard/users/?email=cleo");
        assertFinds(inline("DashboardTest", "deactivatesACustomer", 3), "input[value='Go!']");
    }
}
