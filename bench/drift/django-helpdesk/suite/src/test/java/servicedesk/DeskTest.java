package servicedesk;

import java.io.File;
import java.util.Objects;
import java.util.UUID;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.openqa.selenium.WebDriver;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import servicedesk.pages.LoginPage;
import servicedesk.pages.NavBar;

/** One browser for the whole run, and no cookies at the start of a test. */
abstract class DeskTest {
    protected static final String PASSWORD = "servicedesk";
    protected static WebDriver driver;

    protected NavBar nav;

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
    void startAnonymous() {
        driver.manage().deleteAllCookies();
        nav = new NavBar(driver);
    }

    protected static void logIn(String user, String secret) {
        open("/login/?next=/dashboard/");
        new LoginPage(driver).logIn(user, secret);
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
