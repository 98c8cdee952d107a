//! Who ticked a box. Each forge keeps another trace of that, and a tick with no trace counts for nothing.

use super::boxes;
use super::people::Person;
use super::{Forge, Item, Platform};
use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

const NOTE_PAGES: usize = 10;
const EDITS: &str = "query($id: ID!) { node(id: $id) { ... on Comment { userContentEdits(first: 100) { nodes { diff editor { login __typename } } } } } }";

impl Forge {
    /// The name of whoever ticked the box, if they have write access. The error says why the tick does not count.
    pub fn writer_who_ticked(&self, item: &Item, key: &str) -> Result<String> {
        let person = match self.kind {
            Platform::GitHub => {
                let answer = self.api.graphql(EDITS, &json!({"id": item.node}))?;
                answer["node"]["userContentEdits"]["nodes"].as_array().and_then(|edits| ticker_in_edits(edits, key))
            }
            Platform::GitLab => {
                let path = format!("{}/notes?order_by=created_at&sort=desc", self.path_of(item));
                ticker_in_notes(&self.api.list(&path, NOTE_PAGES)?, key)
            }
            Platform::Gitea => {
                ensure!(
                    self.only_writers_may_edit(item)?,
                    "Gitea does not tell who ticked it, and people without write access may be able to"
                );
                return Ok("a person with write access on Gitea".to_owned());
            }
        };
        let person = person.context("the forge does not show which person ticked it")?;
        ensure!(self.may_write(&person)?, "{}, who ticked it, is not shown to have write access", person.login);
        Ok(person.login)
    }
}

/// Each edit holds the whole text, newest first. A deleted one holds none, and may be the one that ticked.
fn ticker_in_edits(edits: &[Value], key: &str) -> Option<Person> {
    let has_tick = |edit: &&Value| edit["diff"].as_str().is_some_and(|text| boxes::ticked(text).contains(key));
    let since = edits.iter().take_while(has_tick).count();
    let (tick, before) = (&edits[since.checked_sub(1)?], edits.get(since)?);
    (before["diff"].is_string() && tick["editor"]["__typename"] == "User").then(|| Person::from(&tick["editor"]))
}

/// GitLab writes a note of its own for each change of a box. They come newest first.
fn ticker_in_notes(notes: &[Value], key: &str) -> Option<Person> {
    let change = crate::base::text::regex!(r"(?s)^marked the (?:checklist item|task) .*Box \W*(\w+)\W* as (\w+)$");
    let (note, is_tick) = notes.iter().filter(|note| note["system"] == true).find_map(|note| {
        let found = change.captures(note["body"].as_str()?).filter(|found| found[1] == *key)?;
        Some((note, &found[2] == "completed"))
    })?;
    is_tick.then(|| Person::from(&note["author"]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tick_belongs_to_the_edit_that_made_it_and_to_nobody_if_that_is_in_doubt() {
        let edit = |login: &str, mark: Option<char>| {
            let kind = if login == "app" { "Bot" } else { "User" };
            let text = mark.map(|mark| format!("- [{mark}] Candidate 1. Box `0123456789abcdef`\r\n"));
            json!({"diff": text, "editor": {"login": login, "__typename": kind}})
        };
        let ticker = |edits: &[Value]| ticker_in_edits(edits, "0123456789abcdef").map(|it| it.login);
        let (later, tick, first) = (edit("ada", Some('x')), edit("eve", Some('X')), edit("app", Some(' ')));
        assert_eq!(ticker(&[later.clone(), tick.clone(), first.clone()]).unwrap(), "eve");
        assert_eq!(ticker(&[later.clone(), edit("eve", None), first.clone()]), None);
        assert_eq!(ticker(&[later, tick]), None);
        assert_eq!(ticker(&[edit("app", Some('x')), first.clone()]), None);
        assert_eq!(ticker(&[first]), None);
    }

    #[test]
    fn only_gitlabs_own_latest_note_on_that_box_counts() {
        let note = |login: &str, item: &str, state: &str, is_system: bool| {
            let body = format!("marked the checklist item **Candidate 1: {item}** as {state}");
            json!({"body": body, "system": is_system, "author": {"username": login}})
        };
        let ticker = |notes: &[Value]| ticker_in_notes(notes, "aa").map(|it| it.login);
        let tick = note("eve", r"Box \`aa\`", "completed", true);
        let others = [note("ada", "Box aa", "completed", false), note("ada", "`Box aa`. Box `bb`", "completed", true)];
        assert_eq!(ticker(&[&others[..], std::slice::from_ref(&tick)].concat()).unwrap(), "eve");
        assert_eq!(ticker(&[note("ada", "Box aa", "incomplete", true), tick]), None);
    }
}
