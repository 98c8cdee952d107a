import type { Locator, Page } from '@playwright/test';

export class ClubPage {
  readonly points: Locator;
  readonly orders: Locator;
  readonly checkStock: Locator;
  readonly delivery: Locator;
  readonly status: Locator;

  constructor(private readonly page: Page) {
    this.points = page.locator('#points');
    this.orders = page.locator('#orders li');
    this.checkStock = page.locator('#check');
    this.delivery = page.locator('#delivery');
    this.status = page.getByRole('status');
  }

  async open(section = ''): Promise<void> {
    await this.page.goto(`/club${section}`);
  }
}
