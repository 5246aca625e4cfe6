//! Reads models that other libraries trained, and gives exactly their answers.
//!
//! This crate serves dtree's other crates, and changes with them. Programs use `dtree-learn`.

// Each module uses only those above it.
mod foreign;

mod formats;

mod schema;

mod tree;

mod model;

use std::path::Path;

use dtree_model::{Error, ErrorKind, Model, Result, files, limits};
use dtree_options::Options;

/// Reads a saved model, or imports another library's, as the file's content says.
pub fn load(path: &Path, options: &Options) -> Result<Model> {
    from_bytes(&files::read(path, limits::JSON_BYTES as u64)?, &files::name(path), options)
}

/// The same for a file's content. Errors call it by this `name`.
pub fn from_bytes(bytes: &[u8], name: &str, options: &Options) -> Result<Model> {
    let refused = |why: foreign::Refusal| Error::of_kind(why.kind, format!("{name} {}", why.text));
    let Some(foreign) = formats::read(bytes).map_err(refused)? else {
        let model = Model::from_file(bytes, name)?;
        return match dtree_options::FOR_IMPORTS.into_iter().find(|option| options.has(option)) {
            Some(option) => Err(Error::of(
                option,
                format!(
                    "`{option}` is for another library's model, and {name} is dtree's own; remove it"
                ),
            )),
            None => Ok(model),
        };
    };
    foreign.check().map_err(refused)?;
    let naming =
        schema::Naming::of(&foreign, &options.check()?).map_err(|error| match error.kind() {
            ErrorKind::Model => refused(foreign::Refusal::new(error.to_string())),
            _ => error,
        })?;
    model::of(foreign, naming).map_err(refused)
}
