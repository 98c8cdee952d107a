import type { Locator, Page } from '@playwright/test';

export abstract class BasePage {
  readonly heading: Locator;
  readonly status: Locator;

  protected constructor(
    private readonly page: Page,
    private readonly path: string,
  ) {
    this.heading = page.getByRole('heading', { level: 1 });
    this.status = page.getByRole('status');
  }

  async open(): Promise<void> {
    await this.page.goto(this.path);
  }
}
