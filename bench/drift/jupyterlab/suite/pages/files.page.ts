import type { Locator, Page } from '@playwright/test';

export class FileBrowser {
  readonly newLauncher: Locator;
  readonly newFolder: Locator;
  readonly upload: Locator;
  readonly refresh: Locator;
  readonly home: Locator;
  readonly names: Locator;
  readonly nameHeader: Locator;

  constructor(private readonly page: Page) {
    this.newLauncher = page.locator('#filebrowser button[title="New Launcher"]');
    this.newFolder = page.getByRole('button', { name: 'New Folder' });
    this.upload = page.locator('.jp-id-upload button');
    this.refresh = page.getByTitle('Refresh File List');
    this.home = page.locator('.jp-BreadCrumbs-home');
    this.names = page.locator('.jp-DirListing-itemText');
    this.nameHeader = page.locator('.jp-DirListing-headerItem.jp-id-name');
  }

  item(name: string) {
    return this.page.locator('.jp-DirListing-item', { hasText: name });
  }

  async open(name: string) {
    await this.item(name).dblclick();
  }
}
