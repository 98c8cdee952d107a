package servicedesk.pages;

import java.util.List;
import org.openqa.selenium.By;
import org.openqa.selenium.WebDriver;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.support.FindBy;

public class PortalPage extends BasePage {
    private static final By QUEUE = By.name("queue");
    private static final By SUMMARY = By.name("title");
    private static final By EMAIL = By.id("id_submitter_email");
    private static final By DESCRIPTION = By.id("id_body");
    private static final By SUBMIT = By.cssSelector("input[value='Submit Ticket']");
    private static final By TICKET_CAPTION = By.cssSelector("table caption");
    private static final By FOLLOW_UPS = By.cssSelector("div.followup.well");

    @FindBy(name = "ticket")
    private WebElement lookupTicket;

    @FindBy(name = "email")
    private WebElement lookupEmail;

    @FindBy(xpath = "//input[@value='View Ticket']")
    private WebElement lookupButton;

    public PortalPage(WebDriver driver) {
        super(driver);
    }

    public void submit(String queue, String summary, String email) {
        choose(QUEUE, queue);
        fill(SUMMARY, summary);
        fill(EMAIL, email);
        fill(DESCRIPTION, "Raised by the regression suite.");
        follow(SUBMIT);
    }

    public void lookUp(String ticket, String email) {
        lookupTicket.sendKeys(ticket);
        lookupEmail.sendKeys(email);
        navigate(lookupButton::click);
    }

    public String ticketCaption() {
        return read(TICKET_CAPTION);
    }

    public List<String> followUps() {
        return readAll(FOLLOW_UPS);
    }
}
