package dbconsole;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dbconsole.pages.LoginPage;
import dbconsole.pages.Sidebar;
import java.io.File;
import java.util.Objects;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.openqa.selenium.WebDriver;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** One browser for each test class, and a fresh login for each test. */
abstract class BaseTest {
    protected static WebDriver driver;

    protected Sidebar sidebar;

    @BeforeAll
    static void startBrowser() {
        ChromeOptions options = new ChromeOptions()
                .setBinary(env("CHROMIUM"))
                .addArguments("--headless=new", "--window-size=1400,1200", "--disable-background-networking")
                .addArguments("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
        if ("root".equals(System.getProperty("user.name"))) {
            options.addArguments("--no-sandbox");
        }
        ChromeDriverService service = new ChromeDriverService.Builder()
                .usingDriverExecutable(new File(env("CHROMEDRIVER")))
                .build();
        driver = new ChromeDriver(service, options);
    }

    @AfterAll
    static void quitBrowser() {
        if (driver != null) {
            driver.quit();
        }
    }

    @BeforeEach
    void logIn() {
        driver.manage().deleteAllCookies();
        open("/login/");
        new LoginPage(driver).logIn("admin");
        sidebar = new Sidebar(driver);
        assertTrue(sidebar.isLoggedIn(), "Login failed");
    }

    protected static void open(String path) {
        driver.get(env("BASE_URL") + path);
    }

    private static String env(String name) {
        return Objects.requireNonNull(System.getenv(name), "set the environment variable " + name);
    }
}
