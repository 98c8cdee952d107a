package bookshop;

import static org.junit.jupiter.api.Assertions.assertTrue;

import bookshop.pages.CataloguePage;
import bookshop.pages.Header;
import java.io.File;
import java.util.Objects;
import java.util.UUID;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.openqa.selenium.WebDriver;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** One browser for the whole run, and no cookies at the start of a test. */
abstract class ShopTest {
    protected static final String PASSWORD = "bookshop";
    protected static WebDriver driver;

    protected Header header;
    protected CataloguePage catalogue;

    @BeforeAll
    static void startBrowser() {
        if (driver != null) {
            return;
        }
        ChromeOptions options = new ChromeOptions()
                .setBinary(env("CHROMIUM"))
                .addArguments("--headless=new", "--window-size=1400,1400", "--disable-background-networking")
                .addArguments("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
        if ("root".equals(System.getProperty("user.name"))) {
            options.addArguments("--no-sandbox");
        }
        ChromeDriverService service = new ChromeDriverService.Builder()
                .usingDriverExecutable(new File(env("CHROMEDRIVER")))
                .build();
        driver = new ChromeDriver(service, options);
        Runtime.getRuntime().addShutdownHook(new Thread(driver::quit));
    }

    @BeforeEach
    void enterShop() {
        driver.manage().deleteAllCookies();
        open("/catalogue/");
        header = new Header(driver);
        catalogue = new CataloguePage(driver);
    }

    protected void registerNewCustomer() {
        header.openLogin().register(unique("customer") + "@example.com", PASSWORD);
        assertTrue(header.isLoggedIn(), "Registration failed");
    }

    protected static String unique(String prefix) {
        return prefix + "-" + UUID.randomUUID().toString().substring(0, 8);
    }

    protected static void open(String path) {
        driver.get(env("BASE_URL") + path);
    }

    private static String env(String name) {
        return Objects.requireNonNull(System.getenv(name), "set the environment variable " + name);
    }
}
