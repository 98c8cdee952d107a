package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.support.ui.ExpectedConditions;
import org.openqa.selenium.support.ui.WebDriverWait;

/** The members' pages, for examples/selenium. */
class ClubTest extends BaseTest {
    private static final By POINTS = By.id("points");
    private static final By ORDERS = By.cssSelector("#orders li");
    private static final By CHECK = By.id("check");
    private static final By STATUS = By.cssSelector("[role=status]");

    private final WebDriverWait wait = new WebDriverWait(driver, Duration.ofSeconds(4));

    @Test
    void showsThePoints() {
        visit("/club");
        wait.until(ExpectedConditions.textToBe(POINTS, "120 points"));
    }

    @Test
    void listsTheOrders() throws InterruptedException {
        visit("/club/orders");
        Thread.sleep(1200);
        assertEquals("$12.00", driver.findElement(ORDERS).getText());
    }

    @Test
    void checksTheStock() throws InterruptedException {
        visit("/club/stock");
        driver.findElement(CHECK).click();
        Thread.sleep(1200);
        assertEquals("3 in stock", driver.findElement(STATUS).getText());
    }
}
