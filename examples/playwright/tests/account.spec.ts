import { expect, test } from '@playwright/test';
import { LoginPage } from '../pages/login.page';

test('signs in', async ({ page }) => {
  const login = new LoginPage(page);
  await login.open();
  await login.signIn('shopper', 'example-password');
  await expect(login.status).toHaveText('Signed in as shopper');
});
