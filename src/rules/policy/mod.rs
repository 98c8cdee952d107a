//! The rules: what a test's past means, what is queued, what is done about the rest, and how often.
//! They are given history and a clock, and do no I/O.

pub mod actions;
pub mod limits;
pub mod quarantine;
pub mod quarantine_entry;
pub mod standing;
pub mod thresholds;
