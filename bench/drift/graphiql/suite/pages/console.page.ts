import type { Locator, Page } from '@playwright/test';

export class ConsolePage {
  readonly logo: Locator;
  readonly runButton: Locator;
  readonly prettifyButton: Locator;
  readonly mergeButton: Locator;
  readonly reloadSchemaButton: Locator;
  readonly queryEditor: Locator;
  readonly response: Locator;

  constructor(readonly page: Page) {
    this.logo = page.locator('.topBar .title');
    this.runButton = page.getByTitle('Execute Query (Ctrl-Enter)');
    this.prettifyButton = page.getByRole('button', { name: 'Prettify' });
    this.mergeButton = page.getByText('Merge', { exact: true });
    this.reloadSchemaButton = page.getByRole('button', { name: 'Introspect' });
    this.queryEditor = page.getByRole('region', { name: 'Query Editor' });
    this.response = page.locator('section.result-window');
  }

  async open() {
    const schema = this.page.waitForResponse('**/graphql', { timeout: 30_000 });
    await this.page.goto('/');
    await schema;
    await this.queryEditor.getByText('books').waitFor({ timeout: 30_000 });
  }

  operation(name: string) {
    return this.page.locator('ul.execute-options > li', { hasText: name });
  }

  async write(query: string) {
    await this.queryEditor.click();
    await this.page.keyboard.press('ControlOrMeta+A');
    await this.page.keyboard.insertText(query);
    await this.page.waitForTimeout(400); // The editor debounces its changes.
  }

  async run() {
    await this.runButton.click();
  }
}
