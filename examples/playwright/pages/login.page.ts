import type { Locator, Page } from '@playwright/test';
import { BasePage } from './base.page';

export class LoginPage extends BasePage {
  private readonly username: Locator;
  private readonly password: Locator;
  private readonly signInButton: Locator;

  constructor(page: Page) {
    super(page, '/login');
    this.username = page.locator('#username');
    this.password = page.locator('#password');
    this.signInButton = page.getByRole('button', { name: 'Sign in' });
  }

  async signIn(user: string, secret: string): Promise<void> {
    await this.username.fill(user);
    await this.password.fill(secret);
    await this.signInButton.click();
  }
}
