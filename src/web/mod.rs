//! Locators, pages and what a browser did. It knows no source code and starts no process.

pub mod locator;
pub mod page;
pub mod recording;
pub mod relocate;
