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

use dtree_learn::{Diagnostic, DiagnosticKind, Import, Model, Options, Table};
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

/// Refuses to save a model under a name that promises something else.
fn check_model_name(path: Option<&Path>) -> Result<(), Failure> {
    let Some(extension) = path.and_then(extension) else { return Ok(()) };
    let format = match extension.as_str() {
        "svg" | "png" | "jpg" | "jpeg" | "pdf" => Some("svg"),
        "dot" | "gv" => Some("dot"),
        "h" | "hpp" | "c" | "cpp" | "ino" => Some("c"),
        "rs" => Some("rust"),
        "csv" | "parquet" | "onnx" | "pkl" | "ubj" | "cbm" | "gz" => None,
        _ => return Ok(()),
    };
    let next =
        format.map(|format| format!(", and then run `dtree show model.json --format {format}`"));
    Err(Failure::usage(format!(
        "`--out` saves the model as JSON, and not as .{extension}; use `--out model.json`{}",
        next.unwrap_or_default()
    )))
}

fn extension(path: &Path) -> Option<String> {
    Some(path.extension()?.to_string_lossy().to_lowercase())
}

/// The same as [`check_output`] for `--svg`, which also refuses the name of another kind of picture.
fn check_picture_output<'a>(
    picture: Option<&Path>,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result<(), Failure> {
    match picture.and_then(extension).as_deref() {
        Some(other @ ("png" | "jpg" | "jpeg" | "pdf")) => Err(Failure::usage(format!(
            "`--svg` writes SVG, and not .{other}; end the name in .svg"
        ))),
        _ => check_output(picture, inputs),
    }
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

/// Loads a model with those of the options that are for an import, and any of these `others`.
fn load(path: &Path, options: &Options, others: &[&str]) -> Result<Import, Failure> {
    let mut own = Options::new();
    for (name, value) in options.iter() {
        if FOR_IMPORTS.contains(&name) || name == "allow" || others.contains(&name) {
            own = own.with(name, value.clone());
        }
    }
    Ok(if is_standard(path) {
        Import::from_bytes(&standard_input(limits::JSON_BYTES as u64)?, &own)
    } else {
        Import::from_file(path, &own)
    }?)
}

/// Loads a model to save, show or compile. Its trees take `missing` in.
fn load_to_convert(path: &Path, options: &Options) -> Result<Import, Failure> {
    load(path, options, &["missing"])
}

/// Loads a model to apply to a file, whose reader takes `missing`. It says what the import noticed,
/// and also returns the options that are left for that file.
fn load_to_apply(path: &Path, options: &Options) -> Result<(Model, Options), Failure> {
    let Import { model, mut diagnostics } = load(path, options, &[])?;
    let is_number = |text: &String| text.parse::<f64>().is_ok();
    let missing = options.check()?.reading.missing;
    if missing.is_some_and(|texts| texts.is_empty() || texts.iter().any(is_number)) {
        diagnostics.retain(|each| each.kind != DiagnosticKind::MissingValues);
    }
    mention(&diagnostics);
    Ok((model, FOR_IMPORTS.into_iter().fold(options.clone(), Options::without)))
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
