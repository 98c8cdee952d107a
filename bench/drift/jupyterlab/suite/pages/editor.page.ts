import type { Locator, Page } from '@playwright/test';

export class TextEditor {
  readonly lines: Locator;
  readonly keywords: Locator;
  readonly position: Locator;
  readonly indentation: Locator;

  constructor(page: Page) {
    this.lines = page.locator('.jp-FileEditor .CodeMirror-line');
    this.keywords = page.locator('.jp-FileEditor .cm-keyword');
    this.position = page.getByTitle('Go to line number');
    this.indentation = page.getByTitle('Change Tab indentation');
  }
}

export class SearchBox {
  readonly overlay: Locator;
  readonly query: Locator;
  readonly counter: Locator;
  readonly matchCase: Locator;
  readonly toggleReplace: Locator;
  readonly replaceAll: Locator;

  constructor(page: Page) {
    this.overlay = page.locator('.jp-DocumentSearch-overlay');
    this.query = page.locator('input.jp-DocumentSearch-input');
    this.counter = page.locator('.jp-DocumentSearch-index-counter');
    this.matchCase = page.locator('button:has([data-icon="ui-components:case-sensitive"])');
    this.toggleReplace = page.locator('.jp-DocumentSearch-toggle-wrapper');
    this.replaceAll = page.getByRole('button', { name: 'Replace All' });
  }
}
