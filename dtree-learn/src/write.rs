use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::{Error, Result, text::printable};

/// Writes a file so that a reader sees either its old contents or all of the new ones.
///
/// Crates that do this bring in system bindings that every user of the macro would compile.
pub fn write_atomically(path: &Path, contents: &str) -> Result<()> {
    replace(path, contents).map_err(|error| {
        Error::new(format!("cannot write {}: {error}", printable(&path.to_string_lossy())))
    })
}

fn replace(path: &Path, contents: &str) -> io::Result<()> {
    static WRITES: AtomicUsize = AtomicUsize::new(0);
    let old = fs::metadata(path).ok();
    // Renaming over a device or a pipe would remove it.
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return fs::write(path, contents);
    }
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    let count = WRITES.fetch_add(1, Ordering::Relaxed);
    let draft = path.with_added_extension(format!("{}-{count}.tmp", std::process::id()));
    let written = File::create(&draft).and_then(|mut file| {
        if let Some(old) = old {
            file.set_permissions(old.permissions())?;
        }
        file.write_all(contents.as_bytes())?;
        file.sync_all()
    });
    written.and_then(|()| fs::rename(&draft, &path)).inspect_err(|_| drop(fs::remove_file(&draft)))
}
