import type { Locator, Page } from '@playwright/test';

export class Sidebar {
  readonly name: Locator;
  readonly homepage: Locator;
  readonly issues: Locator;
  readonly download: Locator;
  readonly npmCommand: Locator;
  readonly copyYarn: Locator;
  readonly repository: Locator;
  readonly nodeVersion: Locator;
  readonly size: Locator;
  readonly license: Locator;
  readonly author: Locator;
  readonly moreContributors: Locator;

  constructor(readonly page: Page) {
    this.name = page.locator('.detail-info b');
    this.homepage = page.getByTitle('Visit homepage');
    this.issues = page.getByRole('link', { name: 'Open an issue' });
    this.download = page.locator('a[title="Download tarball"]');
    this.npmCommand = page.getByText(/^npm install/);
    this.copyYarn = page.getByRole('listitem').filter({ hasText: 'yarn add' }).getByTitle('Copy to Clipboard');
    this.repository = page.getByRole('link', { name: /\.git$/ });
    this.nodeVersion = page.locator('//h3[text()="node JS"]/following-sibling::li');
    this.size = page.getByRole('button', { name: 'size' });
    this.license = page.getByRole('button', { name: 'license' });
    this.author = page.locator('ul:has(> h3:text("Author")) li');
    this.moreContributors = page.locator('h3:text("contributors") + div > button');
  }

  person(name: string) {
    return this.page.getByLabel(name);
  }
}
