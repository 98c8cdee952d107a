//! locmend heals broken UI test locators. The command line is its only public interface.

mod checkout;
mod cli;
mod files;
mod http;
mod locator;
mod page;
mod process;
mod queue;
mod report;
mod runner;
mod secrets;
mod settings;
mod source;
mod store;
mod test_id;
mod text;
mod triage;

pub use cli::main;
