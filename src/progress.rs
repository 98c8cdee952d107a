//! What a person or a log collector sees while locmend works. It all goes to standard error.

use crate::secrets::Redactor;
use crate::settings::variable;
use crate::terminal;
use clap::ValueEnum;
use serde::Serialize;
use std::cell::RefCell;
use std::io::Write;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

static CHOSEN: OnceLock<(Format, Level)> = OnceLock::new();

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

/// The aliases are other programs' words, since `LOG_LEVEL` is often set for a whole pipeline.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    #[value(aliases = ["fatal", "critical", "silent", "off"])]
    Error,
    #[value(alias = "warning")]
    Warn,
    Info,
    #[value(aliases = ["trace", "verbose"])]
    Debug,
}

#[derive(Serialize)]
struct Line<'a> {
    time: String,
    level: Level,
    #[serde(skip_serializing_if = "Option::is_none")]
    step: Option<&'a str>,
    message: &'a str,
}

/// Without a level, `LOG_LEVEL` gives it. That may be meant for another program, so an unknown word is no error.
pub fn configure(format: Format, level: Option<Level>) {
    let shared = variable("LOG_LEVEL").filter(|_| level.is_none());
    let parsed = shared.as_ref().and_then(|word| Level::from_str(word, true).ok());
    _ = CHOSEN.set((format, level.or(parsed).unwrap_or(Level::Info)));
    if let Some(word) = shared.filter(|_| parsed.is_none()) {
        warn(&format!("LOG_LEVEL is {word:?}, which is not error, warn, info or debug; using info"));
    }
}

fn chosen() -> (Format, Level) {
    CHOSEN.get().copied().unwrap_or((Format::Text, Level::Info))
}

pub fn error(text: &str) {
    log(Level::Error, None, text);
}

pub fn warn(text: &str) {
    log(Level::Warn, None, text);
}

pub fn note(text: &str) {
    log(Level::Info, None, text);
}

/// The text is made only if it is wanted, and is redacted here.
pub fn debug(text: impl FnOnce() -> String) {
    if chosen().1 == Level::Debug {
        log(Level::Debug, None, &Redactor::from_environment().redact_log(&text()));
    }
}

fn log(level: Level, step: Option<&str>, text: &str) {
    let (format, most) = chosen();
    if level > most {
        return;
    }
    let shown = match (format, step, level) {
        (Format::Json, ..) => {
            let line = Line { time: format!("{:.3}", jiff::Timestamp::now()), level, step, message: text.trim() };
            terminal::shown(&serde_json::to_string(&line).unwrap_or_default())
        }
        (_, Some(step), _) => terminal::step(step, text),
        (.., Level::Error) => terminal::shown(&format!("error: {text}")),
        (.., Level::Warn) => terminal::shown(&format!("warning: {text}")),
        (.., Level::Info) => terminal::shown(text),
        (.., Level::Debug) => terminal::shown(&format!("debug: {text}")),
    };
    _ = writeln!(anstream::stderr(), "{}{shown}", terminal::over_clock());
}

/// How long each kind of step took, in the order that they first ran.
#[derive(Default)]
pub struct Timings(RefCell<Vec<(&'static str, Duration)>>);

impl Timings {
    /// Announces a step and times it.
    pub fn step<T>(&self, name: &'static str, detail: &str, work: impl FnOnce() -> T) -> T {
        log(Level::Info, Some(name), detail);
        let started = Instant::now();
        let output = if chosen() == (Format::Text, Level::Info) { terminal::with_clock(work) } else { work() };
        debug(|| format!("{name} took {:.3} s", started.elapsed().as_secs_f64()));
        let mut steps = self.0.borrow_mut();
        match steps.iter_mut().find(|(known, _)| *known == name) {
            Some((_, total)) => *total += started.elapsed(),
            None => steps.push((name, started.elapsed())),
        }
        output
    }

    pub fn seconds(&self) -> Vec<(&'static str, f64)> {
        self.0.borrow().iter().map(|(name, time)| (*name, (time.as_secs_f64() * 1000.0).round() / 1000.0)).collect()
    }
}
