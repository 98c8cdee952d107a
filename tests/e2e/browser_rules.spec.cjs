// Counts what each case's locator matches in a real browser. browser_rules.rs compares that with locmend's counts.
const { readFileSync, writeFileSync } = require('node:fs');
const { test } = require('@playwright/test');

test('counts', async ({ page }) => {
  test.setTimeout(0);
  const counts = [];
  for (const [number, line] of readFileSync('cases.jsonl', 'utf8').trim().split('\n').entries()) {
    await page.goto(`/${number}`);
    const locator = new Function('page', `return page.${JSON.parse(line).locator}`)(page);
    // The filter changes nothing, and tells in the trace which case a call belongs to.
    counts.push(await locator.filter({ hasNotText: `case ${number}.` }).count());
  }
  writeFileSync('counts.json', JSON.stringify(counts));
});

test('is looked at by the probe', async ({ page }) => {
  await page.setContent(`<style>a { display: flex; text-transform: uppercase } a::before { content: "*" }</style>
    <a href="/">Cart</a><p style="visibility: hidden"><b style="visibility: visible"></b></p><input>`);
  await page.locator('input').fill('typed');
  const [look, watch] = ['look.js', 'watch.js'].map((name) => readFileSync(name, 'utf8'));
  const { description } = await page.evaluate(`(\n${look}\n)(\n${watch}\n, 'test', [])`);
  writeFileSync('look.json', description);
});
