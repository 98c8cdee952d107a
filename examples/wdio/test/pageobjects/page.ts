import { $, browser } from '@wdio/globals';

export default abstract class Page {
  protected abstract readonly path: string;

  get heading() {
    return $('h1');
  }

  get status() {
    return $('[role=status]');
  }

  async open() {
    await browser.url(this.path);
  }
}
