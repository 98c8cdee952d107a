import type { Page } from '@playwright/test';

/** The drawer under the query, with its variables and headers. */
export class RequestDrawer {
  constructor(private readonly page: Page) {}

  get variablesTab() {
    return this.page.getByText('Query Variables');
  }

  get headersTab() {
    return this.page.locator('//div[@id="secondary-editor-title"]/div[text()="Request Headers"]');
  }

  get editor() {
    return this.page.locator('.secondary-editor .CodeMirror:visible');
  }

  async write(values: Record<string, string>) {
    await this.editor.click();
    await this.page.keyboard.insertText(JSON.stringify(values));
    await this.page.waitForTimeout(400); // The editor debounces its changes.
  }
}
