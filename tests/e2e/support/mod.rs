//! What the end-to-end tests are built from. Every server listens on loopback and ends when dropped.

pub mod builds;
pub mod claude;
mod claude_contract;
pub mod discord;
#[cfg(feature = "gitea-tests")]
pub mod gitea;
pub mod github;
mod github_repository;
pub mod gitlab;
pub mod healing;
pub mod http;
pub mod one_page;
pub mod process;
pub mod project;
pub mod scripted;
pub mod service;
pub mod shop;
pub mod slack;
pub mod team;
