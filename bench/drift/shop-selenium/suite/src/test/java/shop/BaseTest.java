package shop;

import java.io.File;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.openqa.selenium.WebDriver;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** One browser for each test class. */
abstract class BaseTest {
    // The shop is on loopback, so the browser has no reason to reach anything else.
    private static final List<String> OFFLINE_ARGUMENTS = List.of(
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--disable-quic",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");

    protected static WebDriver driver;

    @BeforeAll
    static void startBrowser() {
        ChromeOptions options = new ChromeOptions()
                .setBinary(env("CHROMIUM"))
                .addArguments("--headless=new")
                .addArguments(OFFLINE_ARGUMENTS);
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

    protected static void visit(String path) {
        driver.get(env("BASE_URL") + path);
    }

    private static String env(String name) {
        return Objects.requireNonNull(System.getenv(name), "set the environment variable " + name);
    }
}
