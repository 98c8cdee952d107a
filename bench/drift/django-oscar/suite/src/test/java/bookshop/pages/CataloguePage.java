package bookshop.pages;

import java.util.List;
import org.openqa.selenium.By;
import org.openqa.selenium.WebDriver;
import org.openqa.selenium.WebElement;

public class CataloguePage extends BasePage {
    private static final By TITLES = By.cssSelector("article.product_pod h3 a");
    private static final By NEXT_PAGE = By.cssSelector("ul.pager li.next a");
    private static final By PAGE_NUMBER = By.cssSelector("li.current");
    private static final String CATEGORY = "//div[@class='side_categories']//a[normalize-space()='%s']";

    public CataloguePage(WebDriver driver) {
        super(driver);
    }

    public List<String> titles() {
        return readAll(TITLES);
    }

    public void nextPage() {
        follow(NEXT_PAGE);
    }

    public String pageNumber() {
        return read(PAGE_NUMBER);
    }

    public void chooseCategory(String name) {
        follow(By.xpath(String.format(CATEGORY, name)));
    }

    public ProductPage openProduct(String title) {
        follow(By.linkText(title));
        return new ProductPage(driver);
    }

    public void addToBasket(String title) {
        WebElement tile = waitFor(By.xpath("//article[.//a[@title='" + title + "']]"));
        navigate(() -> tile.findElement(By.cssSelector("button.btn-primary")).click());
    }
}
