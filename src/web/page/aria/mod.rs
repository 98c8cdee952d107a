//! Roles, accessible names and states, by the rules that Playwright follows.

mod name;
mod role;
mod state;

pub(super) use name::{Hidden, UNKNOWN_VALUE};
