package shop;

import com.codeborne.selenide.Configuration;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.BeforeAll;
import org.openqa.selenium.chrome.ChromeOptions;

/** Selenide opens one browser for the run, and closes it at the end. */
abstract class BaseTest {
    // The shop is on loopback, so the browser has no reason to reach anything else.
    private static final List<String> OFFLINE_ARGUMENTS = List.of(
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--disable-quic",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");

    @BeforeAll
    static void configureBrowser() {
        ChromeOptions options = new ChromeOptions().addArguments(OFFLINE_ARGUMENTS);
        if ("root".equals(System.getProperty("user.name"))) {
            options.addArguments("--no-sandbox");
        }
        System.setProperty("webdriver.chrome.driver", env("CHROMEDRIVER"));
        Configuration.browserBinary = env("CHROMIUM");
        Configuration.browserCapabilities = options;
        Configuration.baseUrl = env("BASE_URL");
        Configuration.headless = true;
        Configuration.timeout = 2_000;
    }

    private static String env(String name) {
        return Objects.requireNonNull(System.getenv(name), "set the environment variable " + name);
    }
}
