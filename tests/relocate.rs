//! `locmend relocate`, as a user runs it.

use serde_json::Value;
use std::process::{Command, Output};

const OLD: &str = "<h1>Order</h1><button id='pay'>Pay café</button><button id='cancel'>Cancel order</button>";
const NEW: &str = "<h1>Order</h1><div><button id='pay-now'>Pay café</button></div>";

fn relocate(old: &[u8], arguments: &[&str]) -> Output {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("old.html"), old).unwrap();
    std::fs::write(folder.path().join("new.html"), NEW).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_locmend"));
    command.current_dir(&folder).args(["relocate", "--old", "old.html"]).args(arguments).output().unwrap()
}

fn printed(output: Output) -> String {
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn json_has_one_entry_a_locator() {
    let arguments = ["--new", "new.html", "--json", "--locator", "#pay", "--locator", "xpath=//button[2]"];
    let answers: Value = serde_json::from_str(&printed(relocate(OLD.as_bytes(), &arguments))).unwrap();
    assert_eq!(answers.as_array().unwrap().len(), 2);
    assert_eq!(answers[0]["verdict"], "found");
    assert_eq!(answers[0]["candidates"][0]["xpath"], "/html[1]/body[1]/div[1]/button[1]");
    assert_eq!(answers[1]["verdict"], "gone");
    assert!((0.0..=1.0).contains(&answers[1]["candidates"][0]["score"].as_f64().unwrap()));
}

#[test]
fn text_explains_a_pick_and_a_refusal() {
    let text = printed(relocate(OLD.as_bytes(), &["--new", "new.html", "--locator", "#pay", "#cancel"]));
    for expected in ["#pay: found", "<button id=\"pay-now\">Pay café", "same text", "#cancel: gone", ", but "] {
        assert!(text.contains(expected), "{expected} in {text}");
    }
}

#[test]
fn a_page_saved_as_utf16_is_read() {
    let utf16: Vec<u8> = format!("\u{feff}{OLD}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(printed(relocate(&utf16, &["--new", "new.html", "--locator", "#pay"])).contains("same text"));
}

#[test]
fn bad_input_is_named_and_ends_with_status_2() {
    for (new, locator, expected) in [
        ("new.html", "#nope", "`#nope` matches nothing in old.html"),
        ("new.html", "button", "`button` matches 2 elements in old.html"),
        ("new.html", "a[[", "cannot run `a[[`"),
        ("missing.html", "#pay", "cannot read the page missing.html"),
    ] {
        let output = relocate(OLD.as_bytes(), &["--new", new, "--json", "--locator", locator]);
        assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0));
        assert!(String::from_utf8_lossy(&output.stderr).contains(expected), "{output:?}");
    }
}

#[test]
fn help_gives_an_example() {
    assert!(printed(relocate(b"", &["--help"])).contains("locmend relocate --old before.html"));
}

#[test]
fn without_an_old_page_the_locators_words_decide() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("new.html"), NEW).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_locmend"));
    command.current_dir(&folder).args(["relocate", "--new", "new.html", "--locator", "#pay-nwo", "#cancel", "h1"]);
    let text = printed(command.output().unwrap());
    for expected in ["#pay-nwo: found", "#cancel: gone", "h1: found"] {
        assert!(text.contains(expected), "{expected} in {text}");
    }
}

fn verdict(old: Option<&str>, new: &[u8], locator: &str) -> Value {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("old.html"), old.unwrap_or_default()).unwrap();
    std::fs::write(folder.path().join("new.html"), new).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_locmend"));
    command.current_dir(&folder).args(["relocate", "--json", "--new", "new.html", "--locator", locator]);
    let output = command.args(old.map(|_| "--old=old.html")).output().unwrap();
    serde_json::from_str::<Value>(&printed(output)).unwrap()[0]["verdict"].take()
}

#[test]
fn a_page_is_read_in_the_encoding_that_it_declares_unless_it_is_utf8() {
    let page = "<meta charset=koi8-r><b title=да>x</b>";
    for bytes in [page.as_bytes(), &encoding_rs::KOI8_R.encode(page).0] {
        assert_eq!(verdict(None, bytes, "[title=да]"), "found");
    }
}

#[test]
fn a_lost_control_is_not_its_panel_and_a_native_one_may_become_an_aria_item() {
    assert_eq!(verdict(None, b"<div id=search-panel><p>Find</p><input name=q></div>", "#search-btn"), "gone");
    let menu = |item: fn(&str) -> String| format!("<div role=menu>{}</div>", ["Tea", "Jam", "Rye"].map(item).concat());
    let old = menu(|it| format!("<label><input type=radio><span>{it}</span></label>"));
    let new = menu(|it| format!("<div role=menuitemradio><i></i><span>{it}</span></div>"));
    assert_eq!(verdict(Some(&old), new.as_bytes(), "getByLabel('Jam')"), "found");
}
