package bookshop.pages;

import org.openqa.selenium.By;
import org.openqa.selenium.WebDriver;

public class ProductPage extends BasePage {
    private static final By PRICE = By.cssSelector(".product_main .price_color");
    private static final By IN_STOCK_TICK = By.cssSelector(".product_main .availability i.icon-ok");
    private static final By ADD_TO_BASKET = By.cssSelector("#add_to_basket_form button[type='submit']");
    private static final By NOTIFY_ME = By.xpath("//button[contains(.,'Notify me')]");

    public ProductPage(WebDriver driver) {
        super(driver);
    }

    public String price() {
        return read(PRICE);
    }

    public boolean isInStock() {
        return isPresent(IN_STOCK_TICK);
    }

    public boolean offersStockAlert() {
        return isPresent(NOTIFY_ME);
    }

    public String detail(String label) {
        return read(By.xpath("//th[text()='" + label + "']/following-sibling::td"));
    }

    public void addToBasket() {
        follow(ADD_TO_BASKET);
    }
}
