//! What the released locmend stored, as `scripts/keep-formats` had it written. Its build 12 missed `#pay`.

use std::io::Read;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::support::github::GitHub;
use crate::support::healing::{Healed, text};
use crate::support::project::Project;
use crate::support::scripted::{PAGE_OBJECT, healed_line};

const MATCHED: [&str; 1] = ["locator('#pay-button') matched"];

fn kept(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/released/0.1.0").join(name)
}

fn kept_json(name: &str) -> Value {
    std::fs::read_to_string(kept(name)).unwrap().parse().unwrap()
}

/// A clone of the release's repository, with a handoff that brings no baseline.
fn clone() -> Project {
    let scratch = Project::scripted();
    scratch.git(&["clone", "--bare", kept("origin.bundle").to_str().unwrap(), "../origin.git"]);
    let project = scratch.clone_as("clone", &["--branch", "main"]);
    project.rename("12", &["pay"]);
    project
}

impl Project {
    fn take(&self, name: &str, folder: &str) {
        self.write(Path::new(folder).join(name), std::fs::read(kept(name)).unwrap());
    }

    fn take_handoff(&self) {
        self.take("12.json", "queue");
        self.take("12.evidence.gz", "queue");
    }

    fn take_database(&self) {
        let mut bytes = Vec::new();
        flate2::read::GzDecoder::new(&std::fs::read(kept("locmend.db.gz")).unwrap()[..])
            .read_to_end(&mut bytes)
            .unwrap();
        self.write(".locmend/locmend.db", bytes);
    }
}

#[test]
fn its_database_still_proves_an_element_and_knows_a_flaky_test() {
    let project = clone();
    assert_eq!(project.heal(&["--dry-run"]).fixes(), ["locator('#pay-button') inferred"]);
    project.take_database();
    let healed = project.heal(&["--apply"]);
    assert!(healed.fixes() == MATCHED && !healed.log.contains("warning"));
    assert!(project.ask(&["scan", "--scope", "flaky"]).to_string().contains("list.spec.ts › flips"));
}

#[test]
fn its_handoff_and_evidence_prove_an_element_with_no_database() {
    let project = clone();
    project.take_handoff();
    let healed = project.heal(&["--apply"]);
    assert!(healed.fixes() == MATCHED && !healed.log.contains("warning"));
}

#[test]
fn its_journal_undoes_the_edit_of_a_killed_run() {
    let project = clone();
    project.take_handoff();
    project.take("locmend-journal.json", ".git");
    let edited = BASE64_STANDARD.decode(text(&kept_json("locmend-journal.json")["files"][0]["edited"])).unwrap();
    project.write(PAGE_OBJECT, edited);
    assert_eq!(project.heal(&["--no-push"]).fixes(), MATCHED);
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}

#[test]
fn its_undelivered_fixes_are_delivered_without_a_run() {
    let project = clone();
    project.take_handoff();
    for batch in std::fs::read_dir(kept("locmend-batches")).unwrap() {
        project.take(&format!("locmend-batches/{}", batch.unwrap().file_name().display()), ".git");
    }
    let healed = project.heal(&["--no-push"]);
    assert!(healed.fixes() == MATCHED && healed.json["runner_starts"] == 0);
}

#[test]
fn its_pull_request_is_extended_while_open_and_means_no_once_closed() {
    let project = clone();
    project.take_database();
    let (github, pull) = (GitHub::start(&project.beside("origin.git")), kept_json("pull.json"));
    assert_eq!(github.request("POST", "/pulls").with_json(&pull).send().status, 201);
    let heal = |build, buttons: &[&str]| {
        project.rename(build, buttons);
        Healed::from(project.locmend(&["heal"]).envs(github.env()))
    };

    github.edit(1, &json!({"state": "closed"}));
    assert_eq!(heal("12", &["pay"]).refusals(), ["pay: declined"]);

    github.edit(1, &json!({"state": "open"}));
    assert_eq!(heal("13", &["pay", "cart"]).fixes(), ["locator('#cart-button') matched", MATCHED[0]]);
    assert_eq!(github.pulls().len(), 1);
    assert_eq!(project.added_lines("main", text(&pull["head"])), ["pay", "cart"].map(healed_line));
}

#[test]
fn its_quarantine_file_is_read_and_written_back_whole() {
    let project = clone();
    project.take("quarantine.json", ".");
    project.ask(&["quarantine", "add", "shop.spec.ts › help", "--apply"]);
    let entries = project.read("quarantine.json").parse::<Value>().unwrap()["quarantined"].take();
    assert_eq!(entries[0], kept_json("quarantine.json")["quarantined"][0]);
    assert_eq!(entries[1]["testId"], "shop.spec.ts › help");
}
