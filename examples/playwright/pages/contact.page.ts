import type { Locator, Page } from '@playwright/test';
import { BasePage } from './base.page';

export class ContactPage extends BasePage {
  private readonly email: Locator;
  private readonly message: Locator;
  private readonly sendButton: Locator;

  constructor(page: Page) {
    super(page, '/contact');
    this.email = page.locator('#email');
    this.message = page.locator('#message');
    this.sendButton = page.getByRole('button', { name: 'Send' });
  }

  async sendMessage(address: string, text: string): Promise<void> {
    await this.email.fill(address);
    await this.message.fill(text);
    await this.sendButton.click();
  }
}
