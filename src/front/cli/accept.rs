//! `locmend accept`

use super::{CouldNot, Repository};
use crate::adapters::checkout::Branches;
use crate::adapters::checkout::git::Git;
use crate::adapters::queue::Queue;
use crate::base::files::shown_from;
use crate::base::settings::{Settings, variable};
use crate::base::terminal::{Lines, Tone};
use crate::base::text::count;
use crate::flows::ship::{Asked, Destination};
use crate::flows::worker::{Questions, due};
use crate::rules::precedent::{Acceptance, Fingerprint};
use anyhow::{Context, Result, bail};
use serde::Serialize;
use std::collections::BTreeSet;
use std::num::NonZeroUsize;

/// Answer questions with yes, for the next heal to verify and commit
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  locmend accept 3fa9c1d2\n  locmend accept 3fa9c1d2 --candidate 2\n  locmend accept 3fa9c1d2 --undo"
)]
pub struct Args {
    /// As heal, its report or the pull request gives them
    #[arg(required = true, value_name = "ID")]
    ids: Vec<String>,
    /// Which of each question's candidates is the right one
    #[arg(long, value_name = "N", default_value = "1")]
    candidate: NonZeroUsize,
    /// Take back the answers that were given here
    #[arg(long, conflicts_with = "candidate")]
    undo: bool,
    #[command(flatten)]
    repository: Repository,
    /// Print JSON alone on standard output
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Accepted<'a> {
    id: &'a str,
    file: &'a str,
    line: usize,
    old: &'a str,
    new: &'a str,
    candidate: usize,
    by: &'a str,
}

pub fn run(args: &Args) -> Result<()> {
    let root = args.repository.root()?;
    let (settings, git) = (Settings::load(&root)?, Git::discover(&root));
    let questions = find(&args.ids, Questions::read(&root)?.open().cloned().collect(), git.as_ref(), &settings)?;
    if args.undo {
        Questions::change(&root, |kept| {
            for question in &questions {
                kept.withdraw(question.site());
            }
            Ok(())
        })?;
        let ids: Vec<&str> = questions.iter().map(|question| question.id.as_str()).collect();
        let words = || format!("No answer to {} is kept here now.", ids.join(", "));
        return super::report(args.json, &serde_json::json!({"withdrawn": ids}), words);
    }

    let (by, candidate) = (user(git.as_ref())?, args.candidate.get());
    let fixes: Vec<&Fingerprint> = questions.iter().map(|it| chosen(it, candidate)).collect::<Result<_>>()?;
    let answer = |kept: &mut Questions| {
        for fix in &fixes {
            kept.accept(Acceptance { fix: (*fix).clone(), by: by.clone() });
        }
        Ok(())
    };
    Questions::change(&root, answer).map_err(CouldNot)?;
    let mut handoffs = BTreeSet::new();
    for (path, digest) in due(&root, None)? {
        handoffs.extend(Queue::take_back(&path, &digest).map_err(CouldNot)?.then(|| shown_from(&root, &path)));
    }

    let accepted = questions.iter().zip(fixes).map(|(Asked { id, file, line, old, .. }, fix)| Accepted {
        id,
        file,
        line: *line,
        old,
        new: &fix.new,
        candidate,
        by: &by,
    });
    let accepted: Vec<Accepted> = accepted.collect();
    super::report(args.json, &serde_json::json!({"accepted": accepted, "handoffs": handoffs}), || {
        let lines = accepted.iter().map(|it| {
            Lines::labelled(Tone::Good, "ok  ", &format!("{}  {}:{}  {} → {}", it.id, it.file, it.line, it.old, it.new))
        });
        let next = if handoffs.is_empty() {
            "No handoff here holds this failure: run the tests under `locmend run`, and then `locmend heal`.".to_owned()
        } else {
            format!(
                "Run `locmend heal` to verify it with {}; add `--apply` to keep the edit here instead of pushing it.",
                Vec::from_iter(handoffs.clone()).join(", ")
            )
        };
        lines.chain([format!("Accepted as {by}. {next}").into()]).collect::<Lines>()
    })
}

/// A question that CI asked is not kept here, but its pull request or issue has it.
fn find(ids: &[String], mut open: Vec<Asked>, git: Option<&Git>, settings: &Settings) -> Result<Vec<Asked>> {
    let named = |open: &[Asked], id: &str| open.iter().find(|it| it.id.eq_ignore_ascii_case(id.trim())).cloned();
    if ids.iter().any(|id| named(&open, id).is_none())
        && let Some(destination) = git.and_then(|git| Destination::of(git, settings).ok())
    {
        let asked = destination.questions(Branches::of(git, settings, None).base());
        open.extend(asked.context("cannot look for the question on the forge").map_err(CouldNot)?);
    }
    let mut found: Vec<Asked> = Vec::new();
    for id in ids {
        let Some(question) = named(&open, id) else {
            let known: BTreeSet<String> =
                open.iter().map(|it| format!("\n  {}  {}:{}", it.id, it.file, it.line)).collect();
            if known.is_empty() {
                bail!(
                    "there is no open question {id}, nor any other. `locmend heal` asks them; for one that CI asked, tick its box or set the forge's token"
                );
            }
            bail!(
                "there is no open question {id}, so nothing was changed. These are open:{}",
                String::from_iter(known)
            );
        };
        if found.iter().all(|other| other.id != question.id) {
            found.push(question);
        }
    }
    Ok(found)
}

fn chosen(question: &Asked, number: usize) -> Result<&Fingerprint> {
    question.candidates.get(number - 1).with_context(|| {
        let offers = question.candidates.iter().zip(1..).map(|(fix, number)| format!("\n  {number}. {}", fix.new));
        let (has, offers) = (count(question.candidates.len(), "candidate"), offers.collect::<Vec<_>>().concat());
        format!("question {} has only {has}, so nothing was accepted. Choose from:{offers}", question.id)
    })
}

/// `--apply` needs no repository, so there the login stands in.
fn user(git: Option<&Git>) -> Result<String> {
    let name = git.map_or_else(|| variable("USER").or_else(|| variable("USERNAME")), Git::user_name);
    name.context("an answer names who gave it, and git knows no user here; run `git config user.name \"Your Name\"`")
}
