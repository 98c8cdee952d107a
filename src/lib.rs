//! locmend heals broken UI test locators. The command line is its only public interface.
//!
//! Each layer imports only those below it: `front`, `flows`, `adapters`, `rules`, `suite`, `web`, `base`.

mod adapters;
mod base;
mod flows;
mod front;
mod rules;
mod suite;
mod web;

#[cfg(feature = "fuzzing")]
pub use front::checks::fuzz;
pub use front::cli::main;
