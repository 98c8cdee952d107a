import type { Locator, Page } from '@playwright/test';

export class LoginDialog {
  readonly title: Locator;
  readonly username: Locator;
  readonly password: Locator;
  readonly submit: Locator;
  readonly cancel: Locator;
  readonly error: Locator;

  constructor(page: Page) {
    this.title = page.getByRole('heading', { name: 'Login' });
    this.username = page.locator('#login--form-username');
    this.password = page.getByPlaceholder('Your strong password');
    this.submit = page.locator('#login--form-submit');
    this.cancel = page.getByRole('dialog').getByRole('button', { name: 'Cancel' });
    this.error = page.getByRole('alertdialog');
  }

  async logIn(username: string, password: string) {
    await this.username.fill(username);
    await this.password.fill(password);
    await this.submit.click();
  }
}
