//! What any part may need. It knows none of its users.

pub mod files;
pub mod http;
pub mod logging;
pub mod markdown;
pub mod process;
pub mod secrets;
#[cfg(test)]
pub mod seeded;
pub mod settings;
pub mod terminal;
pub mod test_id;
pub mod text;
pub mod timings;
