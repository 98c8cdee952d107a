//! The command line: arguments in, words out.

mod locate;

use clap::{Parser, Subcommand};
use std::process::ExitCode;

#[derive(Parser)]
#[command(version, about)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Locate(locate::Args),
}

/// Runs the command given on the command line.
#[must_use]
pub fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Locate(args) => locate::run(&args),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}

/// Prints a command's result. A closed pipe, as under `head`, is no error.
fn print(text: &str) {
    use std::io::Write;
    _ = writeln!(std::io::stdout(), "{text}");
}
