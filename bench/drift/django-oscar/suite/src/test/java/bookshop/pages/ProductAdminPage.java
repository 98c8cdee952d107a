package bookshop.pages;

import org.openqa.selenium.By;
import org.openqa.selenium.WebDriver;
import org.openqa.selenium.WebElement;

public class ProductAdminPage extends BasePage {
    private static final By TITLE = By.id("id_title");
    private static final By SEARCH = By.xpath("//div[@class='well']//button[text()='Search']");
    private static final By ROWS = By.cssSelector("table.table tbody tr");
    private static final By STOCK_TAB = By.cssSelector("#product_update_tabs a[href='#product_stock']");
    private static final By STOCK_LEVEL = By.name("stockrecords-0-num_in_stock");
    private static final By PRICE = By.id("id_stockrecords-0-price_excl_tax");
    private static final By RETAIL_PRICE = By.id("id_stockrecords-0-price_retail");
    private static final By SAVE_AND_CONTINUE = By.cssSelector(".fixed-actions-group button[value='continue']");

    public ProductAdminPage(WebDriver driver) {
        super(driver);
    }

    public void search(String title) {
        fill(TITLE, title);
        follow(SEARCH);
    }

    public int rowCount() {
        return driver.findElements(ROWS).size();
    }

    public void edit(String title) {
        WebElement row = waitFor(By.xpath("//tr[td/a[normalize-space()='" + title + "']]"));
        row.findElement(By.cssSelector("button.dropdown-toggle")).click();
        navigate(() -> row.findElement(By.linkText("Edit")).click());
    }

    public void openStockTab() {
        click(STOCK_TAB);
    }

    public void setStockLevel(int level) {
        fill(STOCK_LEVEL, String.valueOf(level));
    }

    public String price() {
        return waitFor(PRICE).getDomProperty("value");
    }

    public void setRetailPrice(String price) {
        fill(RETAIL_PRICE, price);
    }

    public void saveAndContinue() {
        follow(SAVE_AND_CONTINUE);
    }
}
