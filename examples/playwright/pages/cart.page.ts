import type { Locator, Page } from '@playwright/test';
import { BasePage } from './base.page';

export class CartPage extends BasePage {
  private readonly removeButton: Locator;
  private readonly checkout: Locator;

  constructor(page: Page) {
    super(page, '/cart');
    this.removeButton = page.locator('.remove');
    this.checkout = page.getByRole('link', { name: 'Checkout' });
  }

  async removeItem(): Promise<void> {
    await this.removeButton.click();
  }

  async checkOut(): Promise<void> {
    await this.checkout.click();
  }
}
