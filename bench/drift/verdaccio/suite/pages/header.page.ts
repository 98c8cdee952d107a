import type { Locator, Page } from '@playwright/test';

export class Header {
  readonly logo: Locator;
  readonly search: Locator;
  readonly suggestions: Locator;
  readonly noResults: Locator;
  readonly phoneSearchButton: Locator;
  readonly phoneSearchCancel: Locator;
  readonly docsLink: Locator;
  readonly infoButton: Locator;
  readonly loginButton: Locator;
  readonly accountButton: Locator;
  readonly greeting: Locator;
  readonly logout: Locator;

  constructor(page: Page) {
    this.logo = page.locator('header a[href="/"]');
    this.search = page.getByPlaceholder('Search Packages');
    this.suggestions = page.locator('li.react-autosuggest__suggestion');
    this.noResults = page.getByRole('menuitem', { name: 'No results found.' });
    this.phoneSearchButton = page.getByTitle('Search packages');
    this.phoneSearchCancel = page.getByRole('button', { name: 'Cancel' });
    this.docsLink = page.getByRole('button', { name: 'Documentation' });
    this.infoButton = page.getByTitle('Registry Information');
    this.loginButton = page.locator('#header--button-login');
    this.accountButton = page.locator('#header--button-account');
    this.greeting = page.getByRole('menuitem', { name: 'Hi,' });
    this.logout = page.getByRole('menuitem', { name: 'Logout' });
  }
}
