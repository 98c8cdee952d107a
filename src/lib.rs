//! locmend heals broken UI test locators. The command line is its only public interface.

mod actions;
mod capture;
mod checkout;
#[cfg(any(test, feature = "fuzzing"))]
mod checks;
mod cli;
mod diagnosis;
mod files;
mod finding;
mod heal;
mod history;
mod http;
mod judge;
mod locator;
mod model;
mod page;
mod policy;
mod process;
mod progress;
mod quarantine;
mod queue;
mod relocate;
mod report;
mod runner;
mod secrets;
mod service;
mod settings;
mod setup;
mod shards;
mod ship;
mod source;
mod store;
mod summary;
mod terminal;
mod test_id;
mod text;
mod triage;
mod worker;

#[cfg(feature = "fuzzing")]
pub use checks::fuzz;
pub use cli::main;
