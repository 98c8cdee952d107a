package shop;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserContext;
import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import java.nio.file.Path;
import java.util.List;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.AfterSuite;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.BeforeSuite;

/** One browser for the run; a fresh context for each test. */
public abstract class BaseTest {
    private static final double ACTION_TIMEOUT_MS = 2_500;
    private static final double NAVIGATION_TIMEOUT_MS = 30_000;

    // The shop is on loopback, so the browser has no reason to reach anything else.
    private static final List<String> OFFLINE_ARGUMENTS = List.of(
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--disable-quic",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");

    private static Playwright playwright;
    private static Browser browser;

    protected Page page;
    private BrowserContext context;

    @BeforeSuite
    public void launchBrowser() {
        BrowserType.LaunchOptions options = new BrowserType.LaunchOptions().setArgs(OFFLINE_ARGUMENTS);
        String chromium = System.getenv("CHROMIUM");
        if (chromium != null) {
            options.setExecutablePath(Path.of(chromium));
        }
        playwright = Playwright.create();
        browser = playwright.chromium().launch(options);
        PlaywrightAssertions.setDefaultAssertionTimeout(ACTION_TIMEOUT_MS);
    }

    @BeforeMethod
    public void openContext() {
        context = browser.newContext(new Browser.NewContextOptions().setBaseURL(System.getenv("BASE_URL")));
        context.setDefaultTimeout(ACTION_TIMEOUT_MS);
        context.setDefaultNavigationTimeout(NAVIGATION_TIMEOUT_MS);
        page = context.newPage();
    }

    @AfterMethod
    public void closeContext() {
        context.close();
    }

    @AfterSuite(alwaysRun = true)
    public void closeBrowser() {
        if (playwright != null) {
            playwright.close();
        }
    }
}
