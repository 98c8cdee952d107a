//! `locmend locate` on small invented repositories.
//!
//! In their text, a line `--- path` starts a file, and `¦` stands before the site that must come first.

#[path = "locate/doubt.rs"]
mod doubt;
#[path = "locate/java.rs"]
mod java;
#[path = "locate/java_reach.rs"]
mod java_reach;
#[path = "locate/python.rs"]
mod python;
#[path = "locate/robustness.rs"]
mod robustness;
#[path = "locate/script.rs"]
mod script;
#[path = "locate/script_reach.rs"]
mod script_reach;

use serde_json::{Value, json};
use std::process::{Command, Output};

const MARK: char = '¦';

struct Repository {
    root: tempfile::TempDir,
    marked: Value,
}

impl Repository {
    fn of(files: &str) -> Self {
        let (root, mut marked) = (tempfile::tempdir().unwrap(), Value::Null);
        for file in files.split("--- ").skip(1) {
            let (path, text) = file.split_once('\n').unwrap();
            if let Some((before, _)) = text.split_once(MARK) {
                let column = before.chars().rev().take_while(|c| *c != '\n').count() + 1;
                marked = json!([path, before.matches('\n').count() + 1, column]);
            }
            let path = root.path().join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text.replace(MARK, "")).unwrap();
        }
        Self { root, marked }
    }

    fn run(&self, test: &str, error: &str, flags: &[&str]) -> Output {
        std::fs::write(self.root.path().join("error.txt"), error).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_locmend"));
        command.current_dir(self.root.path()).args(["locate", "--test", test, "--error-file", "error.txt"]);
        command.args(flags).output().unwrap()
    }

    fn printed(&self, test: &str, error: &str, flags: &[&str]) -> String {
        let output = self.run(test, error, flags);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    fn report(&self, test: &str, error: &str) -> Value {
        serde_json::from_str(&self.printed(test, error, &["--json", "--blast-radius"])).unwrap()
    }

    /// All the sites, after checking that the marked one is first.
    #[track_caller]
    fn sites(&self, test: &str, error: &str) -> Vec<Value> {
        let report = self.report(test, error);
        let first = &report["sites"][0];
        assert_eq!(json!([first["file"], first["line"], first["column"]]), self.marked, "{report:#}");
        report["sites"].as_array().unwrap().clone()
    }
}

/// The marked site comes first, as this part, and the test is seen to reach it and no rival.
#[track_caller]
fn check(part: &str, test: &str, error: &str, files: &str) -> Vec<Value> {
    let sites = Repository::of(files).sites(test, error);
    let first = &sites[0];
    assert_eq!(json!([first["part"], first["reached"], first["tied"]]), json!([part, true, false]), "{sites:#?}");
    sites
}

fn chrome(method: &str, selector: &str) -> String {
    format!(r#"no such element: Unable to locate element: {{"method":"{method}","selector":"{selector}"}}"#)
}

fn css(selector: &str) -> String {
    chrome("css selector", selector)
}

fn xpath(selector: &str) -> String {
    chrome("xpath", selector)
}

fn playwright(locator: &str) -> String {
    format!("TimeoutError: locator.click: Timeout 5000ms exceeded.\nCall log:\n  - waiting for {locator}\n")
}

fn cypress(selector: &str) -> String {
    format!("Timed out retrying after 4000ms: Expected to find element: `{selector}`, but never found it.")
}

fn webdriverio(selector: &str) -> String {
    format!(r#"Can't call click on element with selector "{selector}" because element wasn't found"#)
}
