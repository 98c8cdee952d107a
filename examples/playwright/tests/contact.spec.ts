import { expect, test } from '@playwright/test';
import { ContactPage } from '../pages/contact.page';

test('sends a message', async ({ page }) => {
  const contact = new ContactPage(page);
  await contact.open();
  await contact.sendMessage('shopper@example.com', 'Do you ship teapots?');
  await expect(contact.status).toHaveText('We will reply to shopper@example.com');
});
