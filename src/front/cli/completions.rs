//! `locmend completions`

use clap::CommandFactory;
use std::io::Write;

/// Print the completion script for a shell
#[derive(clap::Args)]
#[command(after_help = "Examples:
  locmend completions bash > ~/.local/share/bash-completion/completions/locmend
  locmend completions zsh > \"${fpath[1]}/_locmend\"
  locmend completions fish > ~/.config/fish/completions/locmend.fish")]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn run(args: &Args) {
    // The generator panics when it cannot write, as into a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut super::Cli::command(), "locmend", &mut script);
    _ = std::io::stdout().write_all(&script);
}
