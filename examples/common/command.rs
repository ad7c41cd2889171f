//! The command line, and how an example ends.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use linfa_classify::io::Column;

pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

// The flags of every example. A doc comment here would become the text of its --help.
#[derive(Clone, Debug, clap::Args)]
pub struct Flags {
    /// The data to read, in place of the example's own
    #[arg(long, value_name = "PATH")]
    pub data: Option<PathBuf>,

    /// The seed of every random choice
    #[arg(long, default_value_t = 7, value_name = "NUMBER")]
    pub seed: u64,

    /// The folder for the report, or the report's own path if it ends in .html
    #[arg(long, default_value = "reports", value_name = "PATH")]
    pub out: PathBuf,
}

/// A column as the command line gives it: a name, or a position from 0.
pub fn column(word: &str) -> Column {
    word.parse()
        .map_or_else(|_| Column::Name(word.into()), Column::Position)
}

/// Parses the flags and runs `example`. Any failure is one line, with status 2 for a bad flag and
/// 1 for anything else.
pub fn run<Options: clap::Parser>(example: impl FnOnce(Options) -> Outcome) -> ExitCode {
    let (message, status) = match Options::try_parse().map(example) {
        Ok(Ok(())) => return ExitCode::SUCCESS,
        Ok(Err(error)) => (format!("error: {error}"), 1),
        Err(help) if !help.use_stderr() => help.exit(),
        Err(error) => {
            let text = error.to_string();
            let cause = text.split("\n\n").next().unwrap_or_default();
            (format!("{cause} (see --help)"), 2)
        }
    };
    let line = message.lines().map(str::trim).collect::<Vec<_>>().join(" ");
    // If this fails there is nowhere left to say so.
    let _ = writeln!(io::stderr(), "{line}");
    ExitCode::from(status)
}
