//! Setting a repository up for locmend, and checking that set-up.

pub mod ci;
pub mod doctor;
pub mod files;
pub mod survey;
mod trial;
