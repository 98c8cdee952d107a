package dbconsole.pages;

import java.util.List;
import org.openqa.selenium.By;
import org.openqa.selenium.WebDriver;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.support.FindBy;

public class ContentPage extends BasePage {
    private static final By NEXT = By.partialLinkText("NEXT");
    private static final By PREVIOUS = By.cssSelector("ul.pager li.previous a");
    private static final By PAGE_INDICATOR = By.xpath("//ul[@class='pager']/li[starts-with(.,'Page')]");
    private static final By ROW_SUMMARY = By.cssSelector("h1 > small");

    @FindBy(css = "#content table.table-striped tbody tr")
    private List<WebElement> rows;

    public ContentPage(WebDriver driver) {
        super(driver);
    }

    public int rowCount() {
        return rows.size();
    }

    public String firstRow() {
        return rows.get(0).getText();
    }

    public String summary() {
        return getText(ROW_SUMMARY);
    }

    public void sortBy(String column) {
        clickAndLoad(By.xpath("//thead//a[text()='" + column + "']"));
    }

    public void nextPage() {
        clickAndLoad(NEXT);
    }

    public void previousPage() {
        clickAndLoad(PREVIOUS);
    }

    public String pageIndicator() {
        return getText(PAGE_INDICATOR).toLowerCase();
    }
}
