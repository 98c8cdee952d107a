package backoffice.pages;

import java.util.List;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebDriver;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.support.ui.ExpectedConditions;

public class CustomerListPage extends BasePage {
    private static final By CREATE_TAB = By.cssSelector("a[title='Create New Record']");
    private static final By LIST_TAB = By.cssSelector("ul.actions-nav li.active a");
    private static final By ROWS = By.cssSelector("#no-more-tables table tbody tr");
    private static final By NAMES = By.cssSelector("td.col-name");
    private static final By CITIES = By.xpath("//td[@data-title='City']");
    private static final By SEARCH_BOX = By.name("search");
    private static final By CLEAR_SEARCH = By.cssSelector(".search-form a.clear");
    private static final By ADD_FILTER = By.partialLinkText("Add Filter");
    private static final By FILTER_VALUE = By.cssSelector("#filter_form input.filter-val");
    private static final By APPLY_FILTER = By.xpath("//form[@id='filter_form']//button[text()='Apply']");
    private static final By RESET_FILTERS = By.linkText("Reset Filters");
    private static final By NEXT_PAGE = By.xpath("//div[@class='pagination']//a[text()='>']");
    private static final By CURRENT_PAGE = By.cssSelector(".pagination li.active a");
    private static final By SELECT_ALL = By.name("rowtoggle");
    private static final By WITH_SELECTED = By.partialLinkText("With selected");
    private static final By DELETE_SELECTED = By.xpath("//ul[@class='dropdown-menu']/li/a[text()='Delete']");

    public CustomerListPage(WebDriver driver) {
        super(driver);
    }

    public String listTab() {
        return textOf(LIST_TAB);
    }

    public int rowCount() {
        return driver.findElements(ROWS).size();
    }

    public List<String> names() {
        return textsOf(NAMES);
    }

    public List<String> cities() {
        return textsOf(CITIES);
    }

    public void search(String term) {
        andWait(() -> type(SEARCH_BOX, term + Keys.ENTER));
    }

    public void clearSearch() {
        andWait(() -> click(CLEAR_SEARCH, "the clear search icon"));
    }

    public void filterBy(String column, String value) {
        click(ADD_FILTER, "the Add Filter menu");
        click(filterOption(column), "the " + column + " filter");
        type(FILTER_VALUE, value);
        andWait(() -> click(APPLY_FILTER, "the Apply button"));
    }

    public boolean canResetFilters() {
        return isDisplayed(RESET_FILTERS);
    }

    public void sortBy(String column) {
        andWait(() -> click(By.cssSelector("th a[title='Sort by " + column + "']"), "the " + column + " header"));
    }

    public void nextPage() {
        andWait(() -> click(NEXT_PAGE, "the next page link"));
    }

    public String currentPage() {
        return textOf(CURRENT_PAGE);
    }

    public void deleteAllOnPage() {
        click(SELECT_ALL, "the select all checkbox");
        click(WITH_SELECTED, "the With selected menu");
        andWait(() -> {
            click(DELETE_SELECTED, "the Delete action");
            wait.until(ExpectedConditions.alertIsPresent()).accept();
        });
    }

    public CustomerFormPage create() {
        andWait(() -> click(CREATE_TAB, "the Create tab"));
        return new CustomerFormPage(driver);
    }

    public CustomerFormPage edit(String name) {
        andWait(() -> row(name).findElement(By.cssSelector("a[title='Edit Record']")).click());
        return new CustomerFormPage(driver);
    }

    public void view(String name) {
        andWait(() -> row(name).findElement(viewIcon()).click());
    }

    private WebElement row(String name) {
        return visible(By.xpath("//tr[td[normalize-space()='" + name + "']]"));
    }

    private static By viewIcon() {
        return By.cssSelector("span.icon-eye-open");
    }

    private static By filterOption(String column) {
        return By.xpath("//ul[contains(@class,'field-filters')]//a[text()='" + column + "']");
    }
}
