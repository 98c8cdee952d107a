package backoffice.pages;

import java.util.List;
import org.openqa.selenium.By;
import org.openqa.selenium.WebDriver;

public class DocumentsPage extends BasePage {
    private static final By BREADCRUMBS = By.cssSelector("ul.breadcrumb li a");
    private static final By UPLOAD = By.xpath("//a[@class='btn btn-large' and text()='Upload File']");

    public DocumentsPage(WebDriver driver) {
        super(driver);
    }

    public void openFolder(String name) {
        andWait(() -> click(By.linkText(name), "the folder " + name));
    }

    public List<String> breadcrumbs() {
        return textsOf(BREADCRUMBS);
    }

    public boolean canUpload() {
        return isDisplayed(UPLOAD);
    }
}
