use std::cell::Cell;
use std::io::{self, IsTerminal, Write};

use clap::ArgMatches;
use dtree_learn::{Datum, Error, Model, Options, Rows};
use dtree_model::text::{counted, normalized, printable};

use crate::{Failure, arguments};

pub(crate) fn run(matches: &ArgMatches, out: &mut dyn Write) -> Result<(), Failure> {
    let options = arguments::options(Options::new(), matches)?;
    let (model, options) = super::load_to_apply(arguments::operand(matches, "MODEL"), &options)?;
    let [is_raw, with_shares, explains] =
        ["raw", "proba", "explain"].map(|flag| matches.get_flag(flag));
    if with_shares && model.schema().classes.is_empty() {
        return Err(Failure::usage("`--proba` needs classes, and this model is a regression"));
    }
    let kept: Vec<_> = matches
        .get_many::<String>("keep")
        .into_iter()
        .flatten()
        .flat_map(|text| arguments::items(text))
        .map(|name| normalized(&name))
        .collect();
    let printer = Printer {
        model: &model,
        is_raw,
        with_shares,
        explains,
        kept: &kept,
        guarded: Cell::new(0),
    };
    // Held back until the first rows are read, so that a wrong file prints only its error.
    let (mut header, mut written) = (Some(printer.header()), Ok(()));
    let mut known =
        Known { labels: Default::default(), lines: vec![None; model.tree().nodes().len()] };
    for path in arguments::files(matches) {
        let read =
            model.read_rows_keeping(arguments::source(path), &options, &kept, |rows, texts| {
                written = out
                    .write_all(header.take().unwrap_or_default().as_bytes())
                    .and_then(|()| printer.write(rows, texts, &mut known, out));
                if written.is_ok() { Ok(()) } else { Err(Error::new("the output is closed")) }
            });
        std::mem::replace(&mut written, Ok(()))?;
        super::mention_unless_allowed(&read?, &options)?;
    }
    if printer.guarded.get() > 0 {
        crate::failure::note(&[format!(
            "{} an apostrophe, or a spreadsheet would run it as a formula",
            counted(
                printer.guarded.get(),
                "label or kept cell got",
                "labels or kept cells each got"
            )
        )]);
    }
    Ok(())
}

struct Printer<'a> {
    model: &'a Model,
    is_raw: bool,
    with_shares: bool,
    explains: bool,
    kept: &'a [String],
    /// How many texts were formulas.
    guarded: Cell<usize>,
}

/// Text that has been made once, and is needed again and again.
struct Known<'a> {
    labels: std::collections::HashMap<&'a str, String>,
    /// By node of a single tree.
    lines: Vec<Option<String>>,
}

impl<'a> Printer<'a> {
    fn tested(&self) -> impl Iterator<Item = usize> {
        (0..self.model.schema().features.len()).filter(|&feature| self.model.tests(feature))
    }

    fn header(&self) -> String {
        let (model, schema) = (self.model, self.model.schema());
        let by_class = |name| {
            (0..schema.classes.len()).map(move |class| format!("{name}({})", schema.class(class)))
        };
        let mut names: Vec<_> = match self.is_raw {
            true if model.explained_class().is_none() && schema.classes.len() > 1 => {
                by_class("raw").collect()
            }
            true => vec!["raw".into()],
            false => vec!["prediction".into()],
        };
        names.extend(by_class("p").filter(|_| self.with_shares));
        if self.explains {
            names.push("base".into());
            names.extend(
                self.tested().map(|feature| format!("part({})", schema.features[feature].column)),
            );
            names.extend((!model.is_ensemble()).then(|| "path".into()));
        }
        names.extend_from_slice(self.kept);
        names.iter().map(|name| self.cell(name)).collect::<Vec<_>>().join(",") + "\n"
    }

    fn write(
        &self,
        rows: &Rows,
        texts: &[Vec<String>],
        Known { labels, lines }: &mut Known<'a>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let model = self.model;
        let mut line = |row, answer: Datum<'a>, raw: &[f64], shares: &[f32]| {
            let mut cells: Vec<_> = match answer {
                _ if self.is_raw => raw.iter().map(f64::to_string).collect(),
                Datum::Text(label) => {
                    vec![labels.entry(label).or_insert_with(|| self.cell(label)).clone()]
                }
                _ => vec![answer.to_string()],
            };
            cells.extend(shares.iter().filter(|_| self.with_shares).map(f32::to_string));
            if self.explains {
                cells.extend(self.reasons(rows, row));
            }
            cells.join(",")
        };
        let mut print = |row: usize, answer: &str| {
            out.write_all(answer.as_bytes())?;
            for text in texts.iter().map(|texts| &texts[row]) {
                write!(out, ",{}", self.cell(text))?;
            }
            out.write_all(b"\n")
        };
        if model.is_ensemble() {
            let (mut row, mut written) = (0..rows.len(), Ok(()));
            model.each_answer(rows, self.with_shares, |answer, raw, shares| {
                if let (Some(row), Ok(())) = (row.next(), &written) {
                    written = print(row, &line(row, answer, raw, shares));
                }
            });
            return written;
        }
        (0..rows.len()).try_for_each(|row| {
            let known = &mut lines[model.route(rows, row).0];
            // Only a path's wording can differ between the rows of one leaf.
            known.take_if(|_| self.explains);
            let text = known.get_or_insert_with(|| {
                let own = model.row_in(rows, row);
                line(row, own.predict(), &own.predict_raw(), &own.predict_proba())
            });
            print(row, text)
        })
    }

    fn reasons(&self, rows: &Rows, row: usize) -> Vec<String> {
        let row = self.model.row_in(rows, row);
        let parts = row.contributions();
        let figures =
            [parts.base].into_iter().chain(self.tested().map(|feature| parts.values[feature]));
        let path = (!self.model.is_ensemble()).then(|| self.cell(&row.explain().join(" and ")));
        figures.map(|figure| figure.to_string()).chain(path).collect()
    }

    /// Text as a cell that neither a spreadsheet nor a terminal would run.
    fn cell(&self, text: &str) -> String {
        if !is_formula(text) {
            return quoted(text);
        }
        self.guarded.set(self.guarded.get() + 1);
        quoted(&format!("'{text}"))
    }
}

/// A label must match its source, so only what could call a function or a program counts: not `+ve`
/// or `@me`.
fn is_formula(text: &str) -> bool {
    let could_call = text.starts_with(['+', '-', '@']) && text.contains(['(', '!', '|']);
    could_call || text.starts_with('=') && text.len() > 1
}

fn quoted(text: &str) -> String {
    if text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b" -_.:/@+".contains(&byte)) {
        return text.into();
    }
    let text = if io::stdout().is_terminal() { printable(text) } else { text.into() };
    // Some spreadsheets part cells at these too, and would run what follows as a formula.
    let style = if text.contains([';', '\t']) {
        csv::QuoteStyle::Always
    } else {
        csv::QuoteStyle::Necessary
    };
    let mut writer = csv::WriterBuilder::new().quote_style(style).from_writer(Vec::new());
    writer.write_record([&*text]).expect("writing to memory cannot fail");
    let line = writer.into_inner().expect("writing to memory cannot fail");
    String::from_utf8_lossy(&line[..line.len() - 1]).into()
}
