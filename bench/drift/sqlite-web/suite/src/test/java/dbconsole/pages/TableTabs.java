package dbconsole.pages;

import org.openqa.selenium.By;
import org.openqa.selenium.WebDriver;

public class TableTabs extends BasePage {
    private static final By STRUCTURE = By.xpath("//a[text()='Structure']");
    private static final By CONTENT = By.cssSelector(".nav-tabs a[href$='/content/']");
    private static final By QUERY = By.xpath("//ul[contains(@class,'nav-tabs')]//a[text()='Query']");
    private static final By IMPORT = By.cssSelector(".nav-tabs a[href$='/import/']");
    private static final By ACTIVE = By.cssSelector("ul.nav-tabs > li.active > a");

    public TableTabs(WebDriver driver) {
        super(driver);
    }

    public String activeTab() {
        return getText(ACTIVE).toLowerCase();
    }

    public StructurePage structure() {
        clickAndLoad(STRUCTURE);
        return new StructurePage(driver);
    }

    public ContentPage content() {
        clickAndLoad(CONTENT);
        return new ContentPage(driver);
    }

    public QueryPage query() {
        clickAndLoad(QUERY);
        return new QueryPage(driver);
    }

    public ImportPage importData() {
        clickAndLoad(IMPORT);
        return new ImportPage(driver);
    }
}
