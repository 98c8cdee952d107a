package servicedesk.pages;

import java.util.List;
import org.openqa.selenium.By;
import org.openqa.selenium.WebDriver;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.support.FindBy;

public class TicketPage extends BasePage {
    private static final By HEADING = By.cssSelector("tr.row_tablehead h3");
    private static final By DESCRIPTION = By.id("ticket-description");
    private static final By ASSIGNED_TO = By.xpath("//th[text()='Assigned To']/following-sibling::td");
    private static final By PRIORITY = By.xpath("//th[text()='Priority']/following-sibling::td");
    private static final By EDIT = By.cssSelector("a.ticket-edit");
    private static final By DELETE = By.cssSelector(".ticket_toolbar .btn-danger");
    private static final By CONFIRM_DELETE = By.xpath("//button[starts-with(text(), 'Yes I Understand')]");
    private static final By HOLD = By.className("ticket-hold");
    private static final By TAKE = By.xpath("//button[contains(., 'Take')]");
    private static final By MANAGE_COPIES = By.partialLinkText("Manage");
    private static final By FOLLOW_UP_TEXTS = By.cssSelector("ul.timeline .timeline-body");
    private static final By PRIVATE_MARK = By.cssSelector(".byline .private");
    private static final By COMMENT = By.id("commentBox");
    private static final By RESOLVED = By.id("st_resolved");
    private static final By ACCEPT_AND_CLOSE = By.xpath("//button[text()='Accept and Close']");
    private static final By MORE_DETAILS = By.id("ShowFurtherEditOptions");
    private static final By NEW_PRIORITY = By.id("id_priority");

    @FindBy(name = "public")
    private WebElement publicBox;

    @FindBy(css = "#add-followup button[type='submit']")
    private WebElement updateButton;

    public TicketPage(WebDriver driver) {
        super(driver);
    }

    public String heading() {
        return read(HEADING);
    }

    public String description() {
        return read(DESCRIPTION);
    }

    public String owner() {
        return read(ASSIGNED_TO);
    }

    public String priority() {
        return read(PRIORITY);
    }

    public List<String> followUps() {
        return readAll(FOLLOW_UP_TEXTS);
    }

    public boolean hasPrivateFollowUp() {
        return isPresent(PRIVATE_MARK);
    }

    public TicketFormPage edit() {
        follow(EDIT);
        return new TicketFormPage(driver);
    }

    public void delete() {
        follow(DELETE);
        follow(CONFIRM_DELETE);
    }

    public void toggleHold() {
        follow(HOLD);
    }

    public void take() {
        follow(TAKE);
    }

    public CopiesPage manageCopies() {
        follow(MANAGE_COPIES);
        return new CopiesPage(driver);
    }

    public void addPrivateNote(String text) {
        fill(COMMENT, text);
        publicBox.click();
        navigate(updateButton::click);
    }

    public void resolve(String resolution) {
        fill(COMMENT, resolution);
        click(RESOLVED);
        navigate(updateButton::click);
    }

    public void acceptAndClose() {
        follow(ACCEPT_AND_CLOSE);
    }

    public void changePriority(String priority) {
        click(MORE_DETAILS);
        choose(NEW_PRIORITY, priority);
        navigate(updateButton::click);
    }
}
