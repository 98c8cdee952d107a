import type { Locator, Page } from '@playwright/test';

/** The dialog that tells how to point a package manager at the registry. */
export class SetupDialog {
  readonly root: Locator;
  readonly yarnTab: Locator;
  readonly close: Locator;

  constructor(page: Page) {
    this.root = page.locator('#registryInfo--dialog-container');
    this.yarnTab = page.getByRole('tab', { name: 'yarn' });
    this.close = page.getByRole('button', { name: 'CLOSE' });
  }
}
