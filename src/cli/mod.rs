//! The command line: arguments in, words out.

use clap::{Parser, Subcommand};
use std::process::ExitCode;

#[derive(Parser)]
#[command(version, about)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {}

/// Runs the command given on the command line.
#[must_use]
pub fn main() -> ExitCode {
    match Cli::parse().command {}
}

/// Prints a command's result. A closed pipe, as under `head`, is no error.
fn print(text: &str) {
    use std::io::Write;
    _ = writeln!(std::io::stdout(), "{text}");
}
