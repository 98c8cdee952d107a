//! How long each kind of step took, in the order that they first ran.

use super::logging::with_clock;
use std::cell::RefCell;
use std::time::{Duration, Instant};

#[derive(Default)]
pub struct Timings(RefCell<Vec<(&'static str, Duration)>>);

impl Timings {
    /// Announces a step and times it.
    pub fn step<T>(&self, name: &'static str, detail: &str, work: impl FnOnce() -> T) -> T {
        tracing::info!(step = name, "{detail}");
        let started = Instant::now();
        let output = with_clock(work);
        tracing::debug!("{name} took {:.3} s", started.elapsed().as_secs_f64());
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
