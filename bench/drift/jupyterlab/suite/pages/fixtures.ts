import { test as base } from '@playwright/test';
import { SearchBox, TextEditor } from './editor.page';
import { FileBrowser } from './files.page';
import { LabPage } from './lab.page';
import { Notebook } from './notebook.page';
import { Sidebar } from './sidebar.page';

type Pages = { lab: LabPage; files: FileBrowser; editor: TextEditor; search: SearchBox; notebook: Notebook; sidebar: Sidebar };

export const test = base.extend<Pages>({
  lab: [
    async ({ page }, use) => {
      const lab = new LabPage(page);
      await lab.open();
      await use(lab);
    },
    { auto: true },
  ],
  files: ({ page }, use) => use(new FileBrowser(page)),
  editor: ({ page }, use) => use(new TextEditor(page)),
  search: ({ page }, use) => use(new SearchBox(page)),
  notebook: ({ page }, use) => use(new Notebook(page)),
  sidebar: ({ page }, use) => use(new Sidebar(page)),
});

export { expect } from '@playwright/test';
