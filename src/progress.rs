//! What a person sees while locmend works. It all goes to standard error.

use std::cell::RefCell;
use std::io::Write;
use std::time::{Duration, Instant};

pub fn note(text: &str) {
    _ = writeln!(std::io::stderr(), "{}", crate::text::without_controls(text));
}

pub fn warn(text: &str) {
    note(&format!("warning: {text}"));
}

/// How long each kind of step took, in the order that they first ran.
#[derive(Default)]
pub struct Timings(RefCell<Vec<(&'static str, Duration)>>);

impl Timings {
    /// Announces a step and times it.
    pub fn step<T>(&self, name: &'static str, detail: &str, work: impl FnOnce() -> T) -> T {
        note(&format!("{name:>10}  {detail}"));
        let started = Instant::now();
        let output = work();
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
