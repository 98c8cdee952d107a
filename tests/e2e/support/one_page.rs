//! A Playwright project whose application is one page in its own repository.

use super::project::{Example, Project};

/// Serves `app/index.html` of the project itself, so that a commit is a release.
const FIXTURE: &str = r"
import { test as base } from '@playwright/test';
export { expect } from '@playwright/test';
export const test = base.extend({
  page: async ({ page }, use) => {
    await page.route('**/api/**', (route) => route.fulfill({ json: {} }));
    await page.route('**/shop/*', (route) => route.fulfill({ path: 'app/index.html' }));
    await page.goto(`/shop/${Date.now()}`);
    await use(page);
  },
});
";

pub fn project_with(html: &str, tests: &str) -> Project {
    let project = Project::new(Example::Playwright, "http://127.0.0.1:1");
    project.git(&["rm", "-r", "--quiet", "tests", "pages"]);
    project.write("tests/fixture.ts", FIXTURE);
    project.write("tests/shop.spec.ts", format!("import {{ expect, test }} from './fixture';\n{tests}"));
    release(&project, html, "Add the shop");
    project
}

pub fn release(project: &Project, html: &str, message: &str) {
    project.write("app/index.html", format!("<!doctype html>\n<title>Shop</title>\n<h1>Shop</h1>\n{html}\n"));
    project.commit_all(message);
}
