//! Takes a build from its report to its handoff, its place in history, and the actions that follow.

mod diagnose;
mod evidence;
pub mod idle_patterns;
mod opinion;
pub mod pipeline;
mod reproduce;
