import type { Locator, Page } from '@playwright/test';

export class Notebook {
  readonly cells: Locator;
  readonly heading: Locator;
  readonly output: Locator;
  readonly save: Locator;
  readonly insertCell: Locator;
  readonly cutCell: Locator;
  readonly run: Locator;
  readonly restartAndRunAll: Locator;
  readonly cellType: Locator;
  readonly kernelName: Locator;

  constructor(page: Page) {
    this.cells = page.locator('.jp-Notebook .jp-Cell');
    this.heading = page.getByRole('heading', { name: 'Yearly totals' });
    this.output = page.locator('.jp-OutputArea-output pre');
    this.save = page.getByTitle('Save the notebook contents and create checkpoint');
    this.insertCell = page.getByRole('button', { name: 'Insert a cell below' });
    this.cutCell = page.getByTitle('Cut the selected cells');
    this.run = page.locator('button[title="Run the selected cells and advance"]');
    this.restartAndRunAll = page.getByRole('button', { name: 'Restart the kernel, then re-run the whole notebook' });
    this.cellType = page.getByRole('combobox', { name: 'Cell type' });
    this.kernelName = page.locator('.jp-Toolbar-kernelName');
  }
}
