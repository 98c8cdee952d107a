package shop.pages;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;

public final class PaymentsPage extends BasePage {
    private final Locator cardNumber;
    private final Locator payButton;
    private final Locator coupon;
    private final Locator applyButton;

    public PaymentsPage(Page page) {
        super(page);
        this.cardNumber = page.locator("#card-number");
        this.payButton = page.getByTestId("submit-payment");
        this.coupon = page.locator("#coupon");
        this.applyButton = page.getByTestId("apply-discount");
    }

    public PaymentsPage payByCard(String number) {
        cardNumber.fill(number);
        payButton.click();
        return this;
    }

    public PaymentsPage applyCoupon(String code) {
        coupon.fill(code);
        applyButton.click();
        return this;
    }
}
