//! What each command does, step by step.

pub mod actions;
pub mod build;
pub mod heal;
pub mod history;
pub mod quarantine;
pub mod shards;
pub mod ship;
pub mod stale;
pub mod triage;
pub mod worker;
