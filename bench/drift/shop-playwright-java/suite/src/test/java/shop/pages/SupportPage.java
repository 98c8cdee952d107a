package shop.pages;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;

public final class SupportPage extends BasePage {
    public static final String EMAIL = "#email";
    public static final String SUBMIT = "#submit";

    public SupportPage(Page page) {
        super(page);
    }

    public Locator send() {
        return page.getByTestId("send");
    }

    public Locator error() {
        return page.locator(".error");
    }

    public void contact(String email) {
        page.fill(EMAIL, email);
        send().click();
    }

    public void submitFeedback() {
        page.click(SUBMIT);
    }
}
