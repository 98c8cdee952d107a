import type { Locator, Page } from '@playwright/test';

export class Sidebar {
  readonly filesTab: Locator;
  readonly runningTab: Locator;
  readonly commandsTab: Locator;
  readonly inspectorTab: Locator;
  readonly refreshRunning: Locator;
  readonly kernelsHeading: Locator;
  readonly commandSearch: Locator;
  readonly commands: Locator;

  constructor(page: Page) {
    this.filesTab = page.getByTitle('File Browser (Ctrl+Shift+F)');
    this.runningTab = page.getByRole('tab', { name: 'Running Terminals and Kernels' });
    this.commandsTab = page.locator('.jp-SideBar [data-id="command-palette"]');
    this.inspectorTab = page.locator('.jp-SideBar.jp-mod-left [title="Property Inspector"]');
    this.refreshRunning = page.locator('.jp-RunningSessions-header button');
    this.kernelsHeading = page.getByRole('heading', { name: 'Kernel Sessions' });
    this.commandSearch = page.getByPlaceholder('SEARCH');
    this.commands = page.locator('.lm-CommandPalette-itemLabel');
  }
}
