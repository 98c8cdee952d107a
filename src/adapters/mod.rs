//! Storage, git and the services that locmend talks to. None knows why it is asked.

pub mod chat;
pub mod checkout;
pub mod email;
pub mod forge;
pub mod model;
pub mod quarantine_file;
pub mod queue;
pub mod store;
