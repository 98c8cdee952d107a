//! locmend heals broken UI test locators. The command line is its only public interface.

mod cli;
mod locator;
mod page;
mod relocate;
mod secrets;
mod test_id;
mod text;

pub use cli::main;
