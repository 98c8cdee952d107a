import { test as base } from '@playwright/test';
import { Header } from './header.page';
import { HomePage } from './home.page';
import { LoginDialog } from './login.page';
import { PackagePage } from './package.page';
import { SetupDialog } from './setup.page';
import { Sidebar } from './sidebar.page';

type Pages = {
  header: Header;
  home: HomePage;
  login: LoginDialog;
  pkg: PackagePage;
  setup: SetupDialog;
  sidebar: Sidebar;
};

export const test = base.extend<Pages>({
  header: ({ page }, use) => use(new Header(page)),
  home: ({ page }, use) => use(new HomePage(page)),
  login: ({ page }, use) => use(new LoginDialog(page)),
  pkg: ({ page }, use) => use(new PackagePage(page)),
  setup: ({ page }, use) => use(new SetupDialog(page)),
  sidebar: ({ page }, use) => use(new Sidebar(page)),
});

export { expect } from '@playwright/test';
