package servicedesk.pages;

import java.time.Duration;
import java.util.List;
import org.openqa.selenium.By;
import org.openqa.selenium.JavascriptExecutor;
import org.openqa.selenium.NoSuchElementException;
import org.openqa.selenium.TimeoutException;
import org.openqa.selenium.WebDriver;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.support.PageFactory;
import org.openqa.selenium.support.ui.ExpectedConditions;
import org.openqa.selenium.support.ui.Select;
import org.openqa.selenium.support.ui.WebDriverWait;

public abstract class BasePage {
    protected final WebDriver driver;
    protected final WebDriverWait wait;

    protected BasePage(WebDriver driver) {
        this.driver = driver;
        this.wait = new WebDriverWait(driver, Duration.ofSeconds(3), Duration.ofMillis(100));
        PageFactory.initElements(driver, this);
    }

    protected WebElement waitFor(By locator) {
        return wait.until(ExpectedConditions.visibilityOfElementLocated(locator));
    }

    protected String read(By locator) {
        return waitFor(locator).getText().trim();
    }

    protected List<String> readAll(By locator) {
        return driver.findElements(locator).stream().map(element -> element.getText().trim()).toList();
    }

    protected void fill(By locator, String text) {
        WebElement field = waitFor(locator);
        field.clear();
        field.sendKeys(text);
    }

    protected void choose(By locator, String option) {
        new Select(waitFor(locator)).selectByVisibleText(option);
    }

    protected void click(By locator) {
        try {
            wait.until(ExpectedConditions.elementToBeClickable(locator)).click();
        } catch (TimeoutException e) {
            throw new AssertionError("Element is not clickable on " + driver.getCurrentUrl(), e);
        }
    }

    protected boolean isPresent(By locator) {
        try {
            return driver.findElement(locator).isDisplayed();
        } catch (NoSuchElementException e) {
            return false;
        }
    }

    protected void follow(By locator) {
        navigate(() -> click(locator));
    }

    /** Runs an action that leaves the page, and waits for the next one. */
    protected void navigate(Runnable action) {
        JavascriptExecutor js = (JavascriptExecutor) driver;
        js.executeScript("window.oldPage = true");
        action.run();
        new WebDriverWait(driver, Duration.ofSeconds(10), Duration.ofMillis(100))
                .ignoring(WebDriverException.class)
                .until(d -> js.executeScript("return !window.oldPage && document.readyState === 'complete'"));
    }
}
