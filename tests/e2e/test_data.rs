//! Suites that make up their data anew in each run, so that no two runs have the same locator.

use serde_json::json;

use crate::support::one_page::{project_with, release};

fn people(row: &str, remove: &str) -> String {
    format!(
        r"<input aria-label=Name><button id=add>Add</button><ul></ul><script>
const add = (name) => document.querySelector('ul').insertAdjacentHTML('beforeend',
  `<li class={row}><b>${{name}}</b> <button class=edit>Edit</button> <button class={remove} onclick=this.parentNode.remove()>Remove</button>`);
['Ada Marsh', 'Li Wei'].forEach(add);
document.querySelector('#add').onclick = () => add(document.querySelector('input').value);
</script>"
    )
}

const TESTS: &str = r#"
const letters = () => [...String(Date.now()).slice(-8)].map((digit) => 'ghijklmnop'[digit]).join('');
async function add(page, name) {
  await page.getByLabel('Name').fill(name);
  await page.locator('#add').click();
}
test('removes a stamped name', async ({ page }) => {
  const name = `user-${Date.now()}`;
  await add(page, name);
  await page.locator(`li:has-text("${name}") .trash`).click();
  await expect(page.getByText(name)).toHaveCount(0);
});
test('shows a random name', async ({ page }) => {
  const name = `Kim ${letters()}`;
  await add(page, name);
  await expect(page.locator('.person', { hasText: name })).toBeVisible();
});"#;

#[test]
fn a_locator_with_a_made_up_value_is_proven_by_the_green_run_and_verified_with_another_value() {
    let project = project_with(&people("person", "trash"), TESTS);
    assert_eq!(project.triage(&project.run_suite(&[]), "1")["failures"], json!([]));
    release(&project, &people("member", "bin"), "Restyle");
    // The application's diff would prove the renames by itself.
    project.git(&["checkout", "--quiet", "--orphan", "fresh"]);
    project.commit_all("Start anew");
    project.git(&["branch", "-M", "main"]);
    project.triage(&project.run_suite(&[]), "2");

    assert_eq!(
        project.heal(&["--apply"]).fixes(),
        ["locator('.member', { hasText: name }) matched", r#"locator(`li:has-text("${name}") .bin`) matched"#]
    );
}
