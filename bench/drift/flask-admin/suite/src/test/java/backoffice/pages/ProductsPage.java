package backoffice.pages;

import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.TimeoutException;
import org.openqa.selenium.WebDriver;
import org.openqa.selenium.support.ui.ExpectedConditions;

public class ProductsPage extends BasePage {
    private static final By CREATE_TAB = By.linkText("Create");
    private static final By DIALOG_TITLE = By.cssSelector("#fa_modal_window .modal-header h3");
    private static final By DIALOG_TITLE_FIELD = By.cssSelector("#fa_modal_window #title");
    private static final By STOCK_INPUT = By.cssSelector(".editable-input input");
    private static final By STOCK_SUBMIT = By.className("editable-submit");

    public ProductsPage(WebDriver driver) {
        super(driver);
    }

    public void openCreateDialog() {
        click(CREATE_TAB, "the Create tab");
        visible(DIALOG_TITLE_FIELD);
    }

    public String dialogTitle() {
        return textOf(DIALOG_TITLE);
    }

    public void saveAs(String title) {
        andWait(() -> type(DIALOG_TITLE_FIELD, title + Keys.ENTER));
    }

    public void setStock(String product, String amount) {
        click(stockLink(product), "the stock of " + product);
        type(STOCK_INPUT, amount);
        click(STOCK_SUBMIT, "the confirm button");
    }

    public boolean showsStock(String product, String amount) {
        try {
            return wait.until(ExpectedConditions.textToBe(stockLink(product), amount));
        } catch (TimeoutException e) {
            return false;
        }
    }

    private static By stockLink(String product) {
        return By.xpath("//tr[td[normalize-space()='" + product + "']]//a[@name='stock']");
    }
}
