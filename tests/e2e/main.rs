//! End-to-end tests: real browsers, runners and git, with strict stand-ins for hosted services.
//! Run them with `scripts/test`, which installs what they need.

#[cfg(feature = "gitea-tests")]
mod action;
mod actions;
mod adoption;
mod browser_rules;
mod bystanders;
mod canaries;
mod capture;
mod changes;
mod checkouts;
mod crashes;
mod crossings;
mod dashboard;
mod diagnosis;
#[cfg(feature = "gitea-tests")]
mod email;
mod evidence;
mod excuses;
mod false_greens;
mod first_contact;
mod formatters;
mod history;
mod manners;
mod maven;
mod model;
mod network;
mod providers;
mod python;
mod quarantine;
mod questions;
mod queue;
#[cfg(feature = "gitea-tests")]
mod real_forge;
mod released;
mod runners;
mod scouting;
mod service;
mod shipping;
mod stand_ins;
mod support;
mod test_data;
mod workers;
