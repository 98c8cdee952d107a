import { test as base } from '@playwright/test';
import { ConsolePage } from './console.page';
import { DocsPanel } from './docs.page';
import { HistoryPanel } from './history.page';
import { RequestDrawer } from './request.page';
import { TabStrip } from './tabs.page';

type Pages = {
  app: ConsolePage;
  docs: DocsPanel;
  history: HistoryPanel;
  drawer: RequestDrawer;
  tabs: TabStrip;
};

export const test = base.extend<Pages>({
  app: async ({ page }, use) => {
    const app = new ConsolePage(page);
    await app.open();
    await use(app);
  },
  docs: ({ app }, use) => use(new DocsPanel(app.page)),
  history: ({ app }, use) => use(new HistoryPanel(app.page)),
  drawer: ({ app }, use) => use(new RequestDrawer(app.page)),
  tabs: ({ app }, use) => use(new TabStrip(app.page)),
});

export { expect } from '@playwright/test';
