//! A file for each subcommand.

pub(crate) mod completions;
pub(crate) mod eval;
pub(crate) mod import;
pub(crate) mod predict;
pub(crate) mod show;
pub(crate) mod sizes;
pub(crate) mod train;

use std::io::{self, Read, Write};
use std::path::Path;

use dtree_learn::{Diagnostic, Model, Options, Table};
use dtree_model::text::printable;
use dtree_model::{Error, ErrorKind, files, limits};
use dtree_options::FOR_IMPORTS;
use same_file::Handle;

use crate::arguments::is_standard;
use crate::failure::mention;
use crate::{Failure, progress};

/// Refuses, before any long job, a file that cannot be written or that the job reads.
fn check_output<'a>(
    output: Option<&Path>,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result<(), Failure> {
    let Some(output) = output.filter(|path| !is_standard(path)) else { return Ok(()) };
    if output.is_file()
        && inputs
            .into_iter()
            .any(|input| input.is_file() && same_file::is_same_file(input, output).unwrap_or(false))
    {
        let name = printable(&output.to_string_lossy()).into_owned();
        return Err(Failure::usage(format!(
            "{name} is an input, and would be overwritten; name another file"
        )));
    }
    Ok(if is_standard_output(output) { Ok(()) } else { files::check_writable(output) }?)
}

fn is_standard_output(path: &Path) -> bool {
    path.is_file()
        && Handle::stdout()
            .ok()
            .is_some_and(|out| Handle::from_path(path).is_ok_and(|file| file == out))
}

/// Standard output's own file is written through it, or the two would overwrite each other.
fn write_output(path: &Path, contents: &str, out: &mut dyn Write) -> Result<(), Failure> {
    match is_standard_output(path) {
        _ if is_standard(path) => {
            Ok(io::stdout().write_all(contents.as_bytes()).and_then(|()| io::stdout().flush())?)
        }
        true => Ok(out.write_all(contents.as_bytes())?),
        false => Ok(files::write_atomically(path, contents)?),
    }
}

/// The model, and those of the options that loading it has not used.
fn load_model(path: &Path, options: &Options) -> Result<(Model, Options), Failure> {
    let own = options.iter().filter(|(name, _)| FOR_IMPORTS.contains(name));
    let own = &own.fold(Options::new(), |all, (name, value)| all.with(name, value.clone()));
    let model = if is_standard(path) {
        Model::from_bytes(&standard_input(limits::JSON_BYTES as u64)?, own)
    } else {
        Model::import(path, own)
    }?;
    Ok((model, FOR_IMPORTS.into_iter().fold(options.clone(), Options::without)))
}

/// Says what importing a model noticed.
fn note_import(model: &Model) {
    if model.facts().is_imported() {
        crate::failure::note(&model.facts().notes);
    }
}

fn standard_input(most_bytes: u64) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    match io::stdin().take(most_bytes + 1).read_to_end(&mut bytes) {
        Ok(count) if count as u64 <= most_bytes => Ok(bytes),
        Ok(_) => Err(Error::limit(format!(
            "the standard input is larger than the limit of {} GiB",
            most_bytes >> 30
        ))),
        Err(error) => {
            Err(Error::of_kind(ErrorKind::Io, format!("cannot read the standard input: {error}")))
        }
    }
}

fn read_table(options: &Options) -> Result<Table, Failure> {
    let files = options.check()?.reading.file.unwrap_or_default();
    Ok(match files.iter().any(|path| is_standard(path)) {
        true if files.len() > 1 => {
            return Err(Failure::usage(
                "`-` cannot be one of several files to train on; save it first",
            ));
        }
        // Training may read its text twice.
        true => Table::parse(standard_input(limits::FILE_BYTES)?, options),
        false => progress::showing("reading", |_| Table::read(options)),
    }?)
}

/// Says those that `allow` does not accept.
fn mention_unless_allowed(diagnostics: &[Diagnostic], options: &Options) -> Result<(), Failure> {
    let settings = options.check()?;
    mention(diagnostics.iter().filter(|each| settings.reports(each)));
    Ok(())
}
