package servicedesk.pages;

import org.openqa.selenium.By;
import org.openqa.selenium.WebDriver;

public class TicketFormPage extends BasePage {
    private static final By QUEUE = By.id("id_queue");
    private static final By SUMMARY = By.id("id_title");
    private static final By DESCRIPTION = By.name("body");
    private static final By SUBMIT = By.xpath("//button[contains(., 'Submit Ticket')]");
    private static final By SAVE = By.cssSelector("input[value='Save Changes']");

    public TicketFormPage(WebDriver driver) {
        super(driver);
    }

    public TicketPage create(String queue, String summary) {
        choose(QUEUE, queue);
        fill(SUMMARY, summary);
        fill(DESCRIPTION, "Raised by the regression suite.");
        follow(SUBMIT);
        return new TicketPage(driver);
    }

    public void rename(String summary) {
        fill(SUMMARY, summary);
        follow(SAVE);
    }
}
