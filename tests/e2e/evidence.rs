//! The right element or a refusal: baselines, the application's history, identity and related tests.

use walkdir::WalkDir;

use crate::support::claude::{Claude, Reply};
use crate::support::healing::{Healed, rewriting};
use crate::support::one_page::{project_with, release};

const BEFORE: &str = r#"<section class="featured"><h2>Mug</h2><button>Buy</button></section>
<section class="sale"><h2>Cap</h2><button>Buy</button></section>
<div class="actions"><button id="cancel-order">Cancel order</button><button id="cancel-plan">Cancel plan</button></div>
<form aria-label="Profile"><input type="password" id="pw"><button type="button">Save</button></form>
<button id="archive" class="tool" onclick="fetch('/api/archive', { method: 'POST' }).then(() => document.title = 'Done')">Archive</button>
<p id="result">Your order was accepted</p>"#;

const TESTS: &str = r"
test('buys the mug', ({ page }) => page.locator('section.featured').getByRole('button').click());
test('cancels the order', ({ page }) => page.locator('#cancel-order').click());
test('saves the profile', async ({ page }) => {
  await page.locator('#pw').fill(process.env.HOME + '-CANARY');
  await page.getByRole('button', { name: 'Save' }).click();
});
test('archives', async ({ page }) => {
  await page.locator('#archive').click();
  await expect(page).toHaveTitle('Done');
});
test('reports the order', ({ page }) => expect(page.getByText('Your order was accepted')).toBeVisible());
";

#[test]
fn baselines_heal_the_same_element_and_refuse_what_would_only_go_green() {
    let project = project_with(BEFORE, TESTS);
    assert_eq!(project.triage(&project.run_suite(&[]), "1")["baselines_kept"], 5);
    let after = BEFORE
        .replace("featured", "spotlight")
        .replace(r#"<button id="cancel-order">Cancel order</button>"#, "")
        .replace("</form>", r#"</form><form aria-label="News"><button type="button">Save</button></form>"#)
        .replace("\"archive\"", "\"archive-it\"")
        .replace("/api/archive", "/api/delete")
        .replace("accepted", "declined");
    release(&project, &after, "Redesign the shop");
    project.write("locmend.toml", "heal_ambiguous = true");
    project.triage(&project.run_suite(&[]), "2");
    for file in ["queue", ".locmend"].iter().flat_map(|folder| WalkDir::new(project.root().join(folder))).flatten() {
        assert!(!String::from_utf8_lossy(&std::fs::read(file.path()).unwrap_or_default()).contains("CANARY"));
    }
    // As on another machine: only what travels beside the handoff is left.
    std::fs::remove_dir_all(project.root().join(".locmend")).unwrap();

    let healed = project.heal(&["--dry-run"]);

    let narrowed = "getByRole('form', { name: 'Profile' }).getByRole('button', { name: 'Save' }) matched";
    assert_eq!(healed.fixes(), [narrowed, "locator('section.spotlight') matched"]);
    assert_eq!(
        healed.refusals(),
        ["archives: wrong-element", "cancels the order: element-gone", "reports the order: meaning-changed"]
    );
    assert!(healed.log.contains("now calls `/api/delete`") && healed.log.contains("Element: `<button>Buy`"));

    let claude = Claude::start(|prompt| Reply::Json(rewriting(prompt, "#cancel-order", "#cancel-plan")));
    let overruled = Healed::from(project.locmend(&["heal", "--dry-run"]).envs(claude.env()));
    // It is asked only about what the evidence proves, and its wrong answer changes nothing.
    assert!(
        claude
            .prompts()
            .iter()
            .all(|prompt| !prompt.contains("Code to change (the call may change too): locator('#cancel-order')"))
    );
    assert_eq!((overruled.fixes(), overruled.refusals()), (healed.fixes(), healed.refusals()));
}

#[test]
fn only_its_request_proves_a_reworded_button_and_no_other_request_is_sent() {
    let page = |first: &str, second: &str, body: &str| {
        let button = |words: &str, body: &str| {
            format!(
                "<p>2 Artikel</p><button onclick=\"fetch('/api/cart', {{ method: 'POST', body: '{body}' }})\">{words}</button>"
            )
        };
        format!("<h2>Korb</h2>{}<h2>Konto</h2>{}", button(first, "order"), button(second, body))
    };
    let tests = r"
const press = (name) => async ({ page }) => {
  await page.route('**/api/cart', (route) => {
    require('fs').appendFileSync(process.env.SENT ?? '/dev/null', route.request().postData() + '\n');
    return route.fulfill({ json: {} });
  });
  await Promise.all([page.waitForResponse('**/api/cart', { timeout: 20000 }), name(page).click()]);
};
test('orders', press((page) => page.getByRole('button', { name: 'Bestellen' })));
test('keeps', press((page) => page.getByRole('button', { name: 'Merken' })));
";
    let project = project_with(&page("Bestellen", "Merken", "keep"), tests);
    project.triage(&project.run_suite(&[]), "1");
    release(&project, &page("Jetzt kaufen", "Leeren", "empty"), "Reword");
    project.triage(&project.run_suite(&[]), "2");
    let sent = tempfile::NamedTempFile::new().unwrap();

    let healed = Healed::from(project.locmend(&["heal", "--dry-run"]).env("SENT", sent.path()));

    assert_eq!(healed.fixes(), ["getByRole('button', { name: 'Jetzt kaufen' }) matched"]);
    assert_eq!(healed.refusals(), ["keeps: element-gone"]);
    assert_eq!(std::fs::read_to_string(sent.path()).unwrap(), "order\norder\n");
}

#[test]
fn the_applications_commit_names_a_rename_and_is_cited() {
    let project = project_with(BEFORE, TESTS);
    release(&project, &BEFORE.replace("featured", "spotlight"), "Rename the featured section");
    project.queue(&[("buys the mug", "section.featured")]);
    let healed = project.heal(&["--dry-run"]);
    assert_eq!(healed.fixes(), ["locator('section.spotlight') inferred"]);
    assert!(
        healed.log.contains(&format!(
            "commit {} (`Rename the featured section`)",
            &project.git(&["rev-parse", "HEAD"])[..10]
        ))
    );
}

#[test]
fn a_fix_that_breaks_a_related_test_is_dropped_and_a_sample_stands_for_the_rest() {
    let tests = r"
const save = (page) => page.locator('#save');
const title = (page) => page.locator('#title');
test('saves', ({ page }) => save(page).click());
test('saves on the old page', async ({ page }) => {
  await page.setContent('<button id=save>Save</button>');
  await save(page).click();
});
test('titles one', ({ page }) => title(page).fill('a'));
test('titles two', ({ page }) => title(page).fill('b'));
test('titles and charges a card', ({ page }) => title(page).fill('c'));
";
    let project = project_with("<button id=save-button>Save</button><input id=title-input>", tests);
    project.write("locmend.toml", "never_rerun = ['charges a card']");
    project.queue(&[
        ("saves", "#save"),
        ("titles and charges a card", "#title"),
        ("titles one", "#title"),
        ("titles two", "#title"),
    ]);

    let healed = project.heal(&["--dry-run"]);

    assert_eq!(healed.refusals(), ["saves: breaks-other-test"]);
    assert_eq!(healed.fixes(), ["locator('#title-input') inferred"]);
    assert_eq!(healed.json["fixes"][0]["tests"], serde_json::json!(["titles one", "titles two"]));
    assert_eq!(healed.json["fixes"][0]["not_rerun"], serde_json::json!(["titles and charges a card"]));
}

#[test]
fn a_twin_in_a_passing_test_does_not_verify_the_edit_in_a_failing_one() {
    let tests = r"
test('saves', ({ page }) => page.locator('#save').click());
test('saves and finds a bug', async ({ page }) => {
  await page.locator('#save').click();
  expect(await page.title()).toBe('Saved');
});
";
    let project = project_with("<button id=save-button>Save</button>", tests);
    project.queue(&[("saves", "#save"), ("saves and finds a bug", "#save")]);

    let healed = project.heal(&["--dry-run"]);

    assert_eq!((healed.fixes().len(), &healed.json["fixes"][0]["line"]), (1, &3.into()));
    assert_eq!(healed.refusals(), ["saves and finds a bug: fails-later"]);
    assert_eq!(healed.json["questions"][0]["line"], 5);
}
