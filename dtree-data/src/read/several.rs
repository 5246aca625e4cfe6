//! Reads several files as one table, whose columns are matched by name.

use std::collections::HashSet;

use dtree_model::text::printable;
use dtree_model::{Error, Result};

use super::folder::with_files;
use super::format::refuse_unused;
use super::join::{Piece, join};
use super::request::Request;
use super::sheet::Sheet;
use super::source::Source;

/// Each file's name, with as many of its folders as it takes to tell them apart.
fn names(sources: &[Source]) -> Result<Vec<String>> {
    let name = |source: &Source, parts: usize| match source {
        Source::File(path) => {
            let whole = path.canonicalize().unwrap_or_else(|_| path.into());
            let own = if parts > 1 { &whole } else { *path };
            let tail: Vec<_> = own
                .iter()
                .rev()
                .take(parts)
                .map(|part| printable(&part.to_string_lossy()).into_owned())
                .collect();
            Vec::from_iter(tail.into_iter().rev()).join("/")
        }
        other => other.name(),
    };
    let repeated = |names: &[String]| {
        let mut seen = HashSet::new();
        names.iter().position(|name| !seen.insert(name))
    };
    let all = |parts| Vec::from_iter(sources.iter().map(|source| name(source, parts)));
    if let Some(index) = repeated(&all(usize::MAX)) {
        return Err(Error::new(format!("{} is given twice; keep one", sources[index].name())));
    }
    Ok((1..).map(all).find(|names| repeated(names).is_none()).expect("whole paths differ"))
}

pub(crate) fn read_all(sources: &[Source], request: Request) -> Result<Sheet> {
    with_files(sources, |files| read_files(files, request))
}

fn read_files(sources: &[Source], request: Request) -> Result<Sheet> {
    if let [source] = sources {
        return super::read(*source, request);
    }
    let (names, mut files, mut rows) = (names(sources)?, Vec::new(), 0);
    let mut all = request.sheet(
        &format!("{} and {} more", names[0], names.len() - 1),
        None,
        std::iter::empty(),
    );
    for (&source, name) in sources.iter().zip(&names) {
        let own = Request { batches: None, is_one_of_several: true, ..request };
        let file = super::read_as(source, name, &|_| Ok(()), own)?;
        for cells in &file.columns {
            if all.find(&cells.name).is_none() {
                all.add_column(&cells.name, 1, request.mode)?.unnamed = cells.unnamed;
            }
        }
        rows += file.rows();
        all.check_size(rows)?;
        files.push(file);
    }
    refuse_unused(
        request.given,
        &Vec::from_iter(files.iter().map(|file| (&*file.file, file.format))),
    )?;
    for joined in &mut all.columns {
        let pieces = files.iter_mut().map(|file| {
            let (rows, column) = (file.rows(), file.find(&joined.name));
            Piece { file: &file.file, rows, cells: column.map(|column| &mut file.columns[column]) }
        });
        let pieces = pieces.collect();
        join(joined, pieces)?;
    }
    Ok(all.made_of(files))
}
