//! A folder of Parquet files as one table, as Spark, pandas and DuckDB write it.

use std::fs;
use std::path::{Path, PathBuf};

use dtree_model::text::printable;
use dtree_model::{Error, Result, files};

use super::source::{Source, unreadable};

const EXTENSIONS: [&str; 3] = ["parquet", "parq", "pq"];

/// Hands over the sources, with each folder replaced by its files.
pub(crate) fn with_files<R>(
    sources: &[Source],
    job: impl FnOnce(&[Source]) -> Result<R>,
) -> Result<R> {
    let mut listed = Vec::new();
    for source in sources {
        listed.push(match source {
            Source::File(path) if path.is_dir() => Some(parquet_files(path)?),
            _ => None,
        });
    }
    let mut all = Vec::new();
    for (&source, paths) in sources.iter().zip(&listed) {
        match paths {
            Some(paths) => all.extend(paths.iter().map(|path| Source::File(path))),
            None => all.push(source),
        }
    }
    job(&all)
}

/// Every file in and below a folder, sorted, but for hidden ones and markers such as `_SUCCESS`.
fn parquet_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let name = printable(&folder.to_string_lossy()).into_owned();
    if folder.join("_delta_log").exists() {
        return Err(Error::new(format!(
            "{name} is a Delta table, whose files may hold deleted rows; export it as Parquet"
        )));
    }
    let mut found = Vec::new();
    let mut pending = vec![folder.to_path_buf()];
    while let Some(folder) = pending.pop() {
        for entry in fs::read_dir(&folder).map_err(|error| unreadable(&name, error))? {
            let entry = entry.map_err(|error| unreadable(&name, error))?;
            let own_name = entry.file_name().to_string_lossy().into_owned();
            if own_name.starts_with('.') || own_name.starts_with('_') && !own_name.contains('=') {
                continue;
            }
            // A link to a folder is not followed, since it could lead in a circle.
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            if is_folder { pending.push(entry.path()) } else { found.push(entry.path()) }
        }
    }
    found.sort();

    let why = match found.iter().find(|path| !is_parquet(path)) {
        Some(other) => format!("and holds {}, which is not Parquet", files::name(other)),
        None if found.is_empty() => "with no Parquet files".into(),
        None => return Ok(found),
    };
    Err(Error::new(format!("{name} is a folder, {why}; name the files to read")))
}

fn is_parquet(path: &Path) -> bool {
    path.extension()
        .is_some_and(|own| EXTENSIONS.iter().any(|known| own.eq_ignore_ascii_case(known)))
}
