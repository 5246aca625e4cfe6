//! A file for each subcommand.

pub(crate) mod eval;
pub(crate) mod predict;
pub(crate) mod show;
pub(crate) mod sizes;
pub(crate) mod train;

use std::path::Path;

use clap::ArgMatches;
use dtree_learn::text::{counted, printable};
use dtree_learn::{Error, Oddities, Options, Table};

use crate::failure::say;
use crate::{Failure, arguments, progress};

/// The options of a subcommand that trains, and their table. `output` is a file that it will write.
fn read_table(
    matches: &ArgMatches,
    start: Options,
    output: Option<&Path>,
) -> Result<(Options, Table), Failure> {
    let options = arguments::options(start.file(arguments::operand(matches, "FILE")), matches)?;
    if let Some(Ok(output)) = output.map(Path::canonicalize)
        && options
            .check()?
            .inputs()
            .any(|input| input.canonicalize().is_ok_and(|input| input == output))
    {
        let why = format!(
            "{} is an input, and would be overwritten; name another file",
            printable(&output.to_string_lossy())
        );
        return Err(Failure::Usage(Error::new(why)));
    }
    let table = progress::showing("reading", |_| Table::read(&options))?;
    table.remarks().iter().for_each(|remark| say("note", remark));
    Ok((options, table))
}

/// Says on standard error what was left out of a table, for subcommands without a summary.
fn mention_omissions(table: &Table) {
    table.notes().iter().for_each(|note| say("note", note));
    if table.unlabelled() > 0 {
        say(
            "note",
            &format!("skipped {} without a target", counted(table.unlabelled(), "row", "rows")),
        );
    }
    mention_oddities(table.rows().oddities());
}

fn mention_oddities(oddities: &Oddities) {
    if let Some(first) = &oddities.first_unseen {
        let cells = counted(oddities.unseen, "cell", "cells");
        say(
            "note",
            &format!(
                "{cells} held a category that training never saw, and counted as missing, such as {first}"
            ),
        );
    }
    if oddities.skipped > 0 {
        say(
            "note",
            &format!(
                "skipped {}",
                counted(oddities.skipped, "empty or ragged row", "empty or ragged rows")
            ),
        );
    }
}
