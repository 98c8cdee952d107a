import { $ } from '@wdio/globals';
import Page from './page.js';

class ContactPage extends Page {
  protected readonly path = '/contact';

  get email() {
    return $('#email');
  }

  get message() {
    return $('#message');
  }

  get sendButton() {
    return $('button=Send');
  }

  async send(from: string, text: string) {
    await this.email.setValue(from);
    await this.message.setValue(text);
    await this.sendButton.click();
  }
}

export default new ContactPage();
