import type { Locator, Page } from '@playwright/test';

export class PackagePage {
  readonly readme: Locator;
  readonly dependenciesTab: Locator;
  readonly versionsTab: Locator;
  readonly uplinksTab: Locator;
  readonly dependencies: Locator;
  readonly currentTag: Locator;
  readonly history: Locator;
  readonly noUplinks: Locator;

  constructor(readonly page: Page) {
    this.readme = page.locator('.markdown-body');
    this.dependenciesTab = page.locator('#dependencies-tab');
    this.versionsTab = page.getByRole('tab', { name: 'Versions' });
    this.uplinksTab = page.locator('#uplinks-tab');
    this.dependencies = page.locator('.dep-tag');
    this.currentTag = page.locator('li.version-item', { hasText: 'latest' });
    this.history = page.locator('//h3[text()="Version History"]/following-sibling::ul/li');
    this.noUplinks = page.getByText('has no uplinks');
  }

  async open(name: string) {
    await this.page.goto(`/-/web/detail/${name}`);
  }

  dependency(name: string) {
    return this.page.getByRole('button', { name });
  }
}
