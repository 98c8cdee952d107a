import type { Page } from '@playwright/test';

const SELECTORS = {
  add: 'button.tab-add',
  active: '.tabs .tab.active',
};

export class TabStrip {
  constructor(private readonly page: Page) {}

  all() {
    return this.page.getByRole('tablist').getByRole('tab');
  }

  active() {
    return this.page.locator(SELECTORS.active);
  }

  addButton() {
    return this.page.locator(SELECTORS.add);
  }
}
