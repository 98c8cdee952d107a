package servicedesk.pages;

import java.util.List;
import org.openqa.selenium.By;
import org.openqa.selenium.WebDriver;

public class KnowledgebasePage extends BasePage {
    private static final By CATEGORY_TITLES = By.cssSelector(".panel-heading h3");
    private static final By ARTICLE_TITLES = By.cssSelector(".panel-primary .panel-heading h4");
    private static final By CATEGORY_INTRO = By.cssSelector(".well-sm h4 + p");

    public KnowledgebasePage(WebDriver driver) {
        super(driver);
    }

    public List<String> categories() {
        return readAll(CATEGORY_TITLES);
    }

    public void openCategory(String name) {
        follow(By.xpath("//div[contains(@class, 'panel-primary')][.//h3='" + name + "']//a"));
    }

    public String categoryIntro() {
        return read(CATEGORY_INTRO);
    }

    public List<String> articles() {
        return readAll(ARTICLE_TITLES);
    }
}
