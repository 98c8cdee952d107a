//! What people meet: the commands, the service and the reports. It has no rule of its own.

#[cfg(any(test, feature = "fuzzing"))]
pub mod checks;
pub mod cli;
pub mod service;
pub mod setup;
pub mod summary;
