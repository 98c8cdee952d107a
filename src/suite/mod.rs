//! The user's tests: their reports, their source and their runners. It does not know what a fix is.

pub mod capture;
mod gherkin;
pub mod recorded;
pub mod report;
pub mod runner;
pub mod source;
