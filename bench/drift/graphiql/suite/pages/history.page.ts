import type { Locator, Page } from '@playwright/test';

export class HistoryPanel {
  readonly toggle: Locator;
  readonly root: Locator;
  readonly entries: Locator;
  readonly closeButton: Locator;

  constructor(page: Page) {
    this.toggle = page.getByTitle('Show History');
    this.root = page.getByRole('region', { name: 'History' });
    this.entries = page.locator('.history-contents .history-label');
    this.closeButton = this.root.getByLabel('Close History');
  }

  async open() {
    await this.toggle.click();
  }
}
