//! A suite whose runner is a shell script, for tests of what happens around a heal.

use serde_json::{Value, json};

use super::project::Project;

pub const PAGE_OBJECT: &str = "pages/shop.page.ts";
const BUTTONS: [&str; 7] = ["pay", "cart", "search", "coupon", "gift", "help", "logout"];

impl Project {
    /// Ships a release in which these buttons have `-button` after their ids, and queues its red build.
    pub fn rename(&self, build: &str, buttons: &[&str]) {
        self.rename_to(build, buttons, "-button");
    }

    pub fn rename_to(&self, build: &str, buttons: &[&str], suffix: &str) {
        let button = |name| {
            format!("<button id=\"{name}{}\">{name}</button>", if buttons.contains(&name) { suffix } else { "" })
        };
        self.write("test-output/page.html", BUTTONS.map(button).concat());
        self.write("queue/page.html", BUTTONS.map(button).concat());
        let issues = buttons.iter().map(|name| {
            json!({
                "test_name": format!("shop.spec.ts › {name}"),
                "classification": "AUTOMATION_ISSUE",
                "confidence": "HIGH",
                "root_cause_category": "ELEMENT_NOT_FOUND",
                "error_message": format!("Element not found: #{name}"),
                "dom_snapshot": "page.html",
            })
        });
        let handoff = json!({"build_tag": build, "automation_issues": issues.collect::<Value>()});
        self.write(format!("queue/{build}.json"), handoff.to_string());
    }

    /// The same for the `others`, and the pay button becomes two, of which only a person can tell the right one.
    pub fn split_pay(&self, build: &str, others: &[&str]) {
        self.rename(build, &[&["pay"], others].concat());
        for page in ["test-output/page.html", "queue/page.html"] {
            self.replace_in(page, "\"pay-button\">", "\"pay-card\">pay</button><button id=\"pay-cash\">");
        }
    }

    /// locmend's branches on `origin`.
    pub fn pushed_branches(&self) -> Vec<String> {
        let listed = self.git(&["ls-remote", "origin", "refs/heads/chore/*"]);
        listed.lines().map(|line| line.split_once("refs/heads/").unwrap().1.to_owned()).collect()
    }

    /// Runs git in the bare repository that `add_bare_remote` made.
    #[track_caller]
    pub fn on_remote(&self, arguments: &[&str]) -> String {
        self.git(&[&["--git-dir", self.beside("origin.git").to_str().unwrap()], arguments].concat())
    }

    /// The lines that a branch of the remote adds to `base`.
    pub fn added_lines(&self, base: &str, branch: &str) -> Vec<String> {
        let diff = self.on_remote(&["diff", "--unified=0", &format!("{base}...{branch}")]);
        let added = diff.lines().filter(|line| !line.starts_with("+++")).filter_map(|line| line.strip_prefix('+'));
        added.map(|line| line.trim().to_owned()).collect()
    }
}

/// The page object's line once this button's locator is healed.
pub fn healed_line(button: &str) -> String {
    format!("this.{button} = page.locator('#{button}-button');")
}

/// The text with this candidate's box ticked.
pub fn tick(body: &str, candidate: usize) -> String {
    let label = format!("] Candidate {candidate}:");
    assert!(body.contains(&label), "{body}");
    body.replace(&format!("[ {label}"), &format!("[x{label}"))
}
