import type { Locator, Page } from '@playwright/test';

export class LabPage {
  readonly launcher: Locator;
  readonly launcherSections: Locator;
  readonly textFileCard: Locator;
  readonly tabs: Locator;
  readonly currentTab: Locator;
  readonly closeCurrentTab: Locator;
  readonly dialog: Locator;

  constructor(readonly page: Page) {
    this.launcher = page.locator('.jp-Launcher');
    this.launcherSections = page.locator('h2.jp-Launcher-sectionTitle');
    this.textFileCard = page.locator('.jp-LauncherCard[title="Create a new text file"]');
    this.tabs = page.locator('.lm-DockPanel-tabBar').getByRole('tab');
    this.currentTab = page.locator('.lm-DockPanel-tabBar .lm-mod-current');
    this.closeCurrentTab = page.locator('#jp-main-dock-panel .lm-mod-current .lm-TabBar-tabCloseIcon');
    this.dialog = page.locator('.jp-Dialog-content');
  }

  async open() {
    // The layout is never saved, so every test starts from the launcher.
    await this.page.route('**/api/workspaces/**', (route) =>
      route.request().method() === 'PUT' ? route.fulfill({ status: 204 }) : route.continue(),
    );
    await this.page.goto('/lab');
    await this.page.waitForFunction(() => document.querySelector('.jp-Launcher') && !document.querySelector('#jupyterlab-splash'), null, { timeout: 30_000 });
  }

  menu(name: string) {
    return this.page.getByRole('menubar').getByText(name, { exact: true });
  }

  menuItem(command: string) {
    return this.page.locator(`.lm-Menu-item[data-command="${command}"]`);
  }
}
