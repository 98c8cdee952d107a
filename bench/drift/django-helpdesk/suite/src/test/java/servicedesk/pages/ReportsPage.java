package servicedesk.pages;

import java.util.List;
import org.openqa.selenium.By;
import org.openqa.selenium.WebDriver;

public class ReportsPage extends BasePage {
    private static final By HEADING = By.tagName("h2");
    private static final By QUEUE_LINKS = By.cssSelector(".table-responsive td:first-child a");
    private static final By USERS_BY_PRIORITY = By.xpath("//li[contains(text(), 'Reports By User')]//a[text()='by Priority']");

    public ReportsPage(WebDriver driver) {
        super(driver);
    }

    public String heading() {
        return read(HEADING);
    }

    public List<String> queues() {
        return readAll(QUEUE_LINKS);
    }

    public void runUsersByPriority() {
        follow(USERS_BY_PRIORITY);
    }
}
