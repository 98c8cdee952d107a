import type { Locator, Page } from '@playwright/test';
import { BasePage } from './base.page';

export class PaymentsPage extends BasePage {
  private readonly cardNumber: Locator;
  private readonly payButton: Locator;
  private readonly coupon: Locator;
  private readonly applyButton: Locator;

  constructor(page: Page) {
    super(page, '/payment');
    this.cardNumber = page.locator('#card-number');
    this.payButton = page.getByTestId('submit-payment');
    this.coupon = page.locator('#coupon');
    this.applyButton = page.getByTestId('apply-discount');
  }

  async payByCard(number: string): Promise<void> {
    await this.cardNumber.fill(number);
    await this.payButton.click();
  }

  async applyCoupon(code: string): Promise<void> {
    await this.coupon.fill(code);
    await this.applyButton.click();
  }
}
