//! The loop's decisions, with a runner that plays each test against a fixed page.

use super::baselines::Baselines;
use super::context::{Context, Job};
use super::outcome::{Outcome, Reason};
use super::ports::{Model, Runner, Tree};
use crate::adapters::checkout::FileEdit;
use crate::adapters::checkout::history::Rename;
use crate::adapters::model::{Asked, Question};
use crate::adapters::queue::{Evidence, Handoff, Taken};
use crate::base::secrets::Redactor;
use crate::base::settings::Settings;
use crate::base::text::regex;
use crate::base::timings::Timings;
use crate::rules::precedent::Precedents;
use crate::suite::capture::scouting::Scout;
use crate::suite::report::{Status, TestResult, TestRun};
use crate::suite::runner::{Purpose, Rerun, Test};
use anyhow::{Result, bail};
use serde_json::json;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

const FILE: &str = "tests/shop.spec.ts";
const PAGE: &str = "<main><button id='checkout'>Pay</button><button id='newsletter'>Join</button></main>";

/// One run as the runner saw it.
struct Start {
    purpose: Purpose,
    is_edited: bool,
    titles: Vec<String>,
}

/// Gives a test another end than the page would: an error, or an empty text for a pass.
type Twist = fn(&Start, &str) -> Option<&'static str>;

struct World {
    folder: tempfile::TempDir,
    original: String,
    source: RefCell<String>,
    starts: RefCell<Vec<Start>>,
    twist: Twist,
    is_committed: bool,
}

fn miss(id: &str) -> String {
    format!("TimeoutError: locator.click: Timeout 1000ms exceeded.\nCall log:\n  - waiting for locator('#{id}')")
}

impl World {
    /// Each test has a title, and the ids that it clicks. Tests share the constant that holds an id.
    fn new(tests: &[(&str, &[&str])]) -> Self {
        let all: std::collections::BTreeSet<_> = tests.iter().flat_map(|(_, ids)| *ids).collect();
        let name = |id| format!("the_{}", all.iter().take_while(|it| **it != id).count());
        let mut lines = vec!["import { test } from '@playwright/test';".to_owned()];
        lines.extend(all.iter().map(|id| format!("const {} = '#{id}';", name(*id))));
        for (title, ids) in tests {
            let clicks: Vec<String> =
                ids.iter().map(|id| format!("await page.locator({}).click();", name(id))).collect();
            lines.push(format!("test('{title}', async ({{ page }}) => {{ {} }});", clicks.join(" ")));
        }
        let (folder, original) = (tempfile::tempdir().unwrap(), lines.join("\n"));
        crate::base::files::write_atomically(&folder.path().join(FILE), original.as_bytes()).unwrap();
        std::fs::write(folder.path().join("page.html"), PAGE).unwrap();
        let source = RefCell::new(original.clone());
        Self { folder, original, source, starts: RefCell::default(), twist: |_, _| None, is_committed: true }
    }

    fn first_miss(&self, title: &str) -> Option<String> {
        let source = self.source.borrow();
        let test = source.lines().find(|line| line.starts_with(&format!("test('{title}'")))?;
        let value = |name: &str| Some(source.split(&format!("{name} = '#")).nth(1)?.split('\'').next()?.to_owned());
        let mut ids = regex!(r"the_\w+").find_iter(test).filter_map(|name| value(name.as_str()));
        ids.find(|id| !PAGE.contains(&format!("id='{id}'")))
    }

    fn heal_with(&self, failing: &[&str], settings: &str, model: Option<&dyn Model>) -> Result<Outcome> {
        let issue = |title: &&str| {
            json!({
                "test_name": format!("shop.spec.ts › {title}"),
                "classification": "AUTOMATION_ISSUE",
                "confidence": "HIGH",
                "root_cause_category": "ELEMENT_NOT_FOUND",
                "error_message": miss(&self.first_miss(title).unwrap()),
            })
        };
        let handoff = json!({"build_tag": "1", "automation_issues": failing.iter().map(issue).collect::<Vec<_>>()});
        let taken = Taken {
            path: self.folder.path().join("page.html"),
            handoff: Handoff::parse(handoff.to_string().as_bytes())?,
            evidence: Evidence::new(BTreeMap::new()),
            digest: String::new(),
            written: jiff::Timestamp::UNIX_EPOCH,
        };
        let (settings, precedents, timings) = (Settings::of_text(settings), Precedents::default(), Timings::default());
        let cap = settings.cap(false);
        let job =
            Job { taken: &taken, settings: &settings, precedents: &precedents, repairs: &[], timings: &timings, cap };
        super::heal(&Context::new(job, self, self, Baselines::new(None, Vec::new(), &taken.evidence))?, model)
    }

    fn heal(&self, failing: &[&str], settings: &str) -> Outcome {
        self.heal_with(failing, settings, None).unwrap()
    }

    fn runs(&self) -> Vec<(Purpose, bool)> {
        self.starts.borrow().iter().map(|start| (start.purpose, start.is_edited)).collect()
    }
}

impl Runner for World {
    fn prepare(&self) -> Result<()> {
        Ok(())
    }

    fn run(&self, tests: &[Test], purpose: Purpose, _: Option<Scout>) -> Result<Rerun> {
        let titles = tests.iter().map(|test| test.id.short_name().to_owned()).collect();
        let start = Start { purpose, is_edited: *self.source.borrow() != self.original, titles };
        let result = |test: &Test| {
            let title = test.id.short_name();
            let error = (self.twist)(&start, title).map(str::to_owned);
            let error = error.or_else(|| Some(miss(&self.first_miss(title)?))).unwrap_or_default();
            let status = if error.is_empty() { Status::Passed } else { Status::Failed };
            let mut result = TestResult::new(test.id.clone(), status, &error);
            result.saved_page = Some(self.folder.path().join("page.html"));
            result
        };
        let run = TestRun::of(tests.iter().map(result).collect());
        self.starts.borrow_mut().push(start);
        Ok(run.into())
    }

    fn can_cut_network(&self, _: &Test) -> bool {
        false
    }

    fn format(&self, _: &str, text: &str) -> Result<String> {
        Ok(text.to_owned())
    }

    fn starts(&self) -> usize {
        self.starts.borrow().len()
    }

    fn waited(&self) -> Duration {
        Duration::ZERO
    }
}

impl Tree for World {
    fn root(&self) -> &Path {
        self.folder.path()
    }

    fn branch(&self) -> Option<String> {
        None
    }

    fn read(&self, _: &str) -> Result<Vec<u8>> {
        Ok(self.original.clone().into_bytes())
    }

    fn may_edit(&self, _: &str) -> bool {
        self.is_committed
    }

    fn with_edits(&self, edits: &[FileEdit], run: &dyn Fn() -> Result<Rerun>) -> Result<Rerun> {
        if let [edit] = edits {
            self.source.replace(String::from_utf8(edit.edited.clone())?);
        }
        let rerun = run();
        self.source.replace(self.original.clone());
        rerun
    }

    fn recorded(&self, _: &super::state::Case) -> Option<TestResult> {
        None
    }

    fn recorded_secrets(&self) -> Vec<String> {
        Vec::new()
    }

    fn rename_of(&self, _: &str) -> Option<Rename> {
        None
    }
}

fn fixes(outcome: &Outcome) -> Vec<&str> {
    outcome.fixes.iter().map(|fix| fix.new.as_str()).collect()
}

fn reasons(outcome: &Outcome) -> Vec<Reason> {
    outcome.needs_review.iter().map(|review| review.refusal.reason).collect()
}

#[test]
fn a_fix_fails_first_untouched_and_then_passes_twice() {
    let world = World::new(&[("pays", &["chekout"])]);
    let outcome = world.heal(&["pays"], "");
    assert_eq!(
        world.runs(),
        [(Purpose::Reproduction, false), (Purpose::Evidence, true), (Purpose::Confirmation, true)]
    );
    assert_eq!((fixes(&outcome), reasons(&outcome)), (vec!["'#checkout'"], vec![]));
    assert_eq!(outcome.edits[0].edited, world.original.replace("#chekout", "#checkout").as_bytes());
}

#[test]
fn a_test_that_passes_here_gets_no_edit() {
    let world = World { twist: |_, _| Some(""), ..World::new(&[("pays", &["chekout"])]) };
    assert_eq!(reasons(&world.heal(&["pays"], "")), [Reason::NotReproduced]);
    assert_eq!(world.runs(), [(Purpose::Reproduction, false)]);
}

#[test]
fn nothing_is_run_with_an_edit_that_the_judge_did_not_approve() {
    let world = World::new(&[("leaves", &["logout"])]);
    let outcome = world.heal(&["leaves"], "");
    assert_eq!((fixes(&outcome), outcome.needs_review.len()), (vec![], 1));
    assert_eq!(world.runs(), [(Purpose::Reproduction, false)]);
}

#[test]
fn a_pass_that_does_not_repeat_is_rolled_back() {
    let twist: Twist = |start, _| (start.purpose == Purpose::Confirmation).then_some("Error: total is 3");
    let outcome = World { twist, ..World::new(&[("pays", &["chekout"])]) }.heal(&["pays"], "");
    assert_eq!((fixes(&outcome), reasons(&outcome), outcome.edits.len()), (vec![], vec![Reason::Unstable], 0));
}

#[test]
fn a_break_behind_another_is_healed_in_the_same_batch() {
    let outcome = World::new(&[("pays", &["chekout", "newsleter"])]).heal(&["pays"], "");
    assert_eq!((fixes(&outcome), outcome.healed), (vec!["'#checkout'", "'#newsletter'"], 1));
}

#[test]
fn an_edit_that_only_gets_a_test_further_is_a_question() {
    let outcome = World::new(&[("pays", &["chekout", "logout"])]).heal(&["pays"], "");
    assert_eq!(fixes(&outcome), [""; 0]);
    assert!(outcome.questions.iter().any(|question| question.new == "'#checkout'"));
}

#[test]
fn the_cap_goes_to_the_locator_that_blocks_most_tests() {
    let world = World::new(&[("joins", &["newsleter"]), ("pays", &["chekout"]), ("repays", &["chekout"])]);
    let outcome = world.heal(&["joins", "pays", "repays"], "max_fixes = 1");
    assert_eq!((fixes(&outcome), reasons(&outcome)), (vec!["'#checkout'"], vec![Reason::OverCap]));
}

#[test]
fn the_cap_goes_to_the_changes_that_together_turn_most_tests_green_and_the_rest_are_ready() {
    let both: &[&str] = &["chekout", "newsleter"];
    let world = World::new(&[("a", &["checkuot"]), ("b", &["newslettr"]), ("c", both), ("d", both), ("e", both)]);
    let outcome = world.heal(&["a", "b", "c", "d", "e"], "max_fixes = 2");
    let edited: Vec<&str> = outcome.fixes.iter().map(|fix| fix.old.as_str()).collect();
    assert_eq!((edited, reasons(&outcome)), (vec!["'#chekout'", "'#newsleter'"], vec![Reason::OverCap; 2]));
    assert!(outcome.questions.len() == 2 && outcome.questions.iter().all(|it| it.doubt.starts_with("It is ready")));
}

#[test]
fn every_test_behind_a_shared_break_is_followed_and_only_those_that_pass_count() {
    let titles = ["a", "b", "c", "d", "e", "f", "g"];
    let mut tests: Vec<(&str, &[&str])> = titles.iter().map(|title| (*title, &["chekout"][..])).collect();
    (tests[5].1, tests[6].1) = (&["chekout", "logout"], &["chekout", "newsleter"]);
    let outcome = World::new(&tests).heal(&titles, "never_rerun = ['shop.spec.ts › b']");
    assert_eq!(fixes(&outcome), ["'#checkout'", "'#newsletter'"]);
    assert_eq!(outcome.tally.to_string(), "Tests: 5 now pass, 1 still fail, 1 not run.");
}

#[test]
fn an_edit_that_breaks_a_passing_test_is_rolled_back() {
    let twist: Twist = |start, title| (title == "browses").then_some(if start.is_edited { "Error: no" } else { "" });
    let world = World { twist, ..World::new(&[("pays", &["chekout"]), ("browses", &["chekout"])]) };
    let outcome = world.heal(&["pays"], "");
    assert_eq!((fixes(&outcome), reasons(&outcome)), (vec![], vec![Reason::BreaksOtherTest]));
}

#[test]
fn a_test_that_may_not_be_repeated_is_in_no_run() {
    let world = World::new(&[("charges", &["chekout"]), ("pays", &["chekout"])]);
    let outcome = world.heal(&["charges", "pays"], "never_rerun = ['charges']");
    assert_eq!(outcome.fixes[0].not_rerun, ["shop.spec.ts › charges"]);
    assert!(world.starts.borrow().iter().all(|start| start.titles == ["pays"]));
}

#[test]
fn an_application_that_goes_down_is_no_verdict() {
    let twist: Twist = |start, _| start.is_edited.then_some("page.goto: net::ERR_CONNECTION_REFUSED at http://shop/");
    let error = World { twist, ..World::new(&[("pays", &["chekout"])]) }.heal_with(&["pays"], "", None).err().unwrap();
    assert!(error.to_string().starts_with("the application or the browser is out of reach"));
}

#[test]
fn a_file_with_uncommitted_changes_is_left_alone() {
    let outcome = World { is_committed: false, ..World::new(&[("pays", &["chekout"])]) }.heal(&["pays"], "");
    assert_eq!(reasons(&outcome), [Reason::UncommittedChanges]);
}

#[test]
fn a_model_out_of_reach_leaves_the_built_in_fix() {
    struct Down;
    impl Model for Down {
        fn ask(&self, questions: &[Question], _: &Redactor) -> Result<Vec<Asked>> {
            Ok(questions.iter().map(|_| bail!("no answer")).collect())
        }
    }
    let outcome = World::new(&[("pays", &["chekout"])]).heal_with(&["pays"], "model_when = 'always'", Some(&Down));
    assert_eq!(fixes(&outcome.unwrap()), ["'#checkout'"]);
}
