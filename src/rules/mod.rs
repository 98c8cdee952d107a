//! What locmend decides, as functions of what they are given. They do no I/O.

pub mod cause;
pub mod change;
pub mod classification;
pub mod diagnosis;
pub mod difference;
pub mod edit;
pub mod finding;
pub mod judge;
pub mod lookups;
pub mod observation;
pub mod policy;
pub mod precedent;
pub mod usage;
pub mod verdict;
