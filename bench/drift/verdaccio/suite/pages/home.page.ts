import type { Locator, Page } from '@playwright/test';

export class HomePage {
  readonly names: Locator;
  readonly homepageButton: Locator;
  readonly issuesButton: Locator;
  readonly poweredBy: Locator;

  constructor(readonly page: Page) {
    this.names = page.locator('.package-link a[href*="/detail/"]');
    this.homepageButton = page.getByRole('button', { name: 'Homepage' });
    this.issuesButton = page.getByLabel('Bugs');
    this.poweredBy = page.getByText('Powered by');
  }

  async open() {
    await this.page.goto('/');
  }

  card(name: string) {
    return this.page.locator('ul.package', { hasText: name });
  }

  link(name: string) {
    return this.page.getByRole('link', { name, exact: true });
  }
}
