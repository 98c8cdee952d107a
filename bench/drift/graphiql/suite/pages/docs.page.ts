import type { Locator, Page } from '@playwright/test';

export class DocsPanel {
  readonly openButton: Locator;
  readonly root: Locator;
  readonly title: Locator;
  readonly back: Locator;
  readonly fields: Locator;
  readonly search: Locator;
  readonly clearSearch: Locator;
  readonly showDeprecated: Locator;

  constructor(page: Page) {
    this.openButton = page.getByRole('button', { name: 'Open Documentation Explorer' });
    this.root = page.getByRole('region', { name: 'Documentation Explorer' });
    this.title = this.root.locator('.doc-explorer-title');
    this.back = this.root.getByLabel(/^Go back to/);
    this.fields = this.root.locator('#doc-fields a.field-name');
    this.search = this.root.getByPlaceholder('Search Schema...');
    this.clearSearch = this.root.getByRole('button', { name: 'Clear search input' });
    this.showDeprecated = this.root.getByText('Show deprecated fields...');
  }

  async open() {
    await this.openButton.click();
  }

  async browse(...types: string[]) {
    for (const name of types) {
      await this.root.getByRole('link', { name, exact: true }).first().click();
    }
  }
}
