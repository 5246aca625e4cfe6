use std::io::{self, IsTerminal, Write};

use clap::ArgMatches;
use dtree_learn::tree::NodeId;
use dtree_learn::{Error, Model, Options, Source};
use dtree_model::text::printable;

use crate::{Failure, arguments};

pub(crate) fn run(matches: &ArgMatches, out: &mut dyn Write) -> Result<(), Failure> {
    let options = arguments::options(Options::new(), matches)?;
    let model = Model::load(arguments::operand(matches, "MODEL"))?;
    let (schema, with_shares) = (model.schema(), matches.get_flag("proba"));
    if with_shares && schema.classes.is_empty() {
        return Err(Failure::usage("`--proba` needs classes, and this model is a regression"));
    }
    let classes = (0..schema.classes.len())
        .filter(|_| with_shares)
        .map(|class| format!("p({})", schema.class(class)));
    // Held back until the first rows are read, so that a wrong file prints only its error.
    let mut header = Some(line("prediction".into(), classes));
    let answer = |node: NodeId| {
        let node = &model.tree()[node];
        line(
            model.answer(node).to_string(),
            model.shares(node).into_iter().filter(|_| with_shares).map(|share| share.to_string()),
        )
    };
    let mut lines = vec![None; model.tree().nodes().len()];
    let mut written = Ok(());
    let read =
        model.read_rows(Source::File(arguments::operand(matches, "FILE")), &options, |rows| {
            written = out.write_all(&header.take().unwrap_or_default()).and_then(|()| {
                (0..rows.len()).map(|row| model.route(rows, row)).try_for_each(|node| {
                    out.write_all(lines[node.0].get_or_insert_with(|| answer(node)))
                })
            });
            if written.is_ok() { Ok(()) } else { Err(Error::new("the output is closed")) }
        });
    written?;
    crate::failure::mention(&read?);
    Ok(())
}

fn line(first: String, rest: impl Iterator<Item = String>) -> Vec<u8> {
    let cells = [first].into_iter().chain(rest).map(inert).collect::<Vec<_>>();
    // Some spreadsheets part cells at these too, and would run what follows as a formula.
    let has_other_delimiter = cells.iter().any(|cell| cell.contains([';', '\t']));
    let style =
        if has_other_delimiter { csv::QuoteStyle::NonNumeric } else { csv::QuoteStyle::Necessary };
    let mut writer = csv::WriterBuilder::new().quote_style(style).from_writer(Vec::new());
    writer.write_record(cells).expect("writing to memory cannot fail");
    writer.into_inner().expect("writing to memory cannot fail")
}

/// A label that neither a spreadsheet nor a terminal would run.
fn inert(label: String) -> String {
    let is_formula =
        label.starts_with(['=', '+', '-', '@']) && label.len() > 1 && label.parse::<f64>().is_err();
    let label = if is_formula { format!("'{label}") } else { label };
    if io::stdout().is_terminal() { printable(&label).into() } else { label }
}
