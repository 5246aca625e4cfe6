//! The `dtree` command: trains, scores, applies and draws decision trees.

mod arguments;
mod commands;
mod failure;
mod progress;
mod views;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use failure::Failure;

/// The Parquet library panics on some damaged files. The reader makes an error of that, which says more.
fn hide_caught_panics() {
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !dtree_learn::is_catching_panics() {
            usual(panic);
        }
    }));
}

fn main() -> ExitCode {
    hide_caught_panics();
    let matches = arguments::command().get_matches();
    // A file that goes to the standard output must be alone there.
    let is_taken =
        matches.subcommand().is_some_and(|(_, matches)| arguments::writes_standard_output(matches));
    let mut out = BufWriter::new(if is_taken {
        Box::new(io::stderr()) as Box<dyn Write>
    } else {
        Box::new(io::stdout().lock())
    });
    let result = match matches.subcommand() {
        Some(("train", matches)) => commands::train::run(matches, &mut out),
        Some(("eval", matches)) => commands::eval::run(matches, &mut out),
        Some(("predict", matches)) => commands::predict::run(matches, &mut out),
        Some(("import", matches)) => commands::import::run(matches, &mut out),
        Some(("show", matches)) => commands::show::run(matches, &mut out),
        Some(("sizes", matches)) => commands::sizes::run(matches, &mut out),
        Some(("completions", matches)) => commands::completions::run(matches, &mut out),
        _ => unreachable!("clap requires a known subcommand"),
    };
    let flushed = out.flush();
    result.and_then(|()| Ok(flushed?)).map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}
