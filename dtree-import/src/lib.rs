//! Reads models that other libraries trained, and gives exactly their answers.
//!
//! This crate serves dtree's other crates, and changes with them. Programs use `dtree-learn`.

// Each module uses only those above it.
mod foreign;

mod formats;

mod missing;

mod schema;

mod doubts;

mod tree;

mod model;

use std::path::Path;

use dtree_model::{Diagnostic, DiagnosticKind, Error, ErrorKind, Model, Result, files, limits};
use dtree_options::{Options, Settings};

use foreign::{Foreign, Refusal};
use schema::Naming;

/// A model, and what the user should hear if another library trained it.
#[derive(Debug)]
pub struct Loaded {
    /// The model.
    pub model: Model,
    /// Its notes and warnings, less those that `allow` accepts.
    pub diagnostics: Vec<Diagnostic>,
}

/// Reads a saved model, or imports another library's, as the file's content says.
pub fn load(path: &Path, options: &Options) -> Result<Loaded> {
    from_bytes(&files::read(path, limits::JSON_BYTES as u64)?, &files::name(path), options)
}

/// The same for a file's content. Errors call it by this `name`.
pub fn from_bytes(bytes: &[u8], name: &str, options: &Options) -> Result<Loaded> {
    let settings = options.check()?;
    let mut loaded = match formats::read(bytes).map_err(|why| refused(name, why))? {
        Some(foreign) => imported(foreign, name, &settings)?,
        None => own(bytes, name, options)?,
    };
    loaded.diagnostics.retain(|each| settings.reports(each));
    Ok(loaded)
}

fn refused(name: &str, why: Refusal) -> Error {
    Error::of_kind(why.kind, format!("{name} {}", why.text))
}

fn notes(causes: &[String]) -> Vec<Diagnostic> {
    causes.iter().map(|cause| Diagnostic::note(DiagnosticKind::Imported, cause.clone())).collect()
}

fn own(bytes: &[u8], name: &str, options: &Options) -> Result<Loaded> {
    let model = Model::from_file(bytes, name)?;
    let mut for_imports = dtree_options::FOR_IMPORTS.into_iter().chain(["missing"]);
    if let Some(option) = for_imports.find(|option| options.has(option)) {
        let why = format!(
            "`{option}` is for another library's model, and {name} is dtree's own; remove it"
        );
        return Err(Error::of(option, why));
    }
    let facts = model.facts();
    let diagnostics = if facts.is_imported() { notes(&facts.notes) } else { Vec::new() };
    Ok(Loaded { model, diagnostics })
}

fn imported(mut foreign: Foreign, name: &str, settings: &Settings) -> Result<Loaded> {
    foreign.check().map_err(|why| refused(name, why))?;
    if let Some(values) = &settings.reading.missing {
        missing::route_as_missing(&mut foreign, values)?;
    }
    let naming = Naming::of(&foreign, settings).map_err(|error| match error.kind() {
        ErrorKind::Model => refused(name, Refusal::new(error.to_string())),
        _ => error,
    })?;

    foreign.notes.extend(naming.notes());
    let mut diagnostics = notes(&foreign.notes);
    for &doubt in &foreign.doubts {
        diagnostics.extend(doubts::diagnostic(doubt, name, &naming.schema, settings)?);
    }
    // A converted model keeps them, since its users may never see the import.
    foreign.notes = diagnostics.iter().map(|each| each.cause.clone()).collect();
    let model = model::of(foreign, naming).map_err(|why| refused(name, why))?;
    Ok(Loaded { model, diagnostics })
}
