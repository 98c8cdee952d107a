import type { Locator, Page } from '@playwright/test';
import { BasePage } from './base.page';

export class CatalogPage extends BasePage {
  private readonly addMugButton: Locator;

  constructor(page: Page) {
    super(page, '/');
    this.addMugButton = page.getByTestId('add-mug');
  }

  async addMug(): Promise<void> {
    await this.addMugButton.click();
  }
}
