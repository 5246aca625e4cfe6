//! Opens and writes files, with errors that name them.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::text::printable;
use crate::{Error, ErrorKind, Result};

/// As many links in a row as Linux follows.
const MOST_LINKS: usize = 40;

fn failure(kind: ErrorKind, verb: &str, path: &Path, why: impl std::fmt::Display) -> Error {
    Error::of_kind(kind, format!("cannot {verb} {}: {why}", printable(&path.to_string_lossy())))
}

/// The file's own name, safe to print.
pub fn name(path: &Path) -> String {
    printable(&path.file_name().unwrap_or_default().to_string_lossy()).into()
}

/// The path without a final `.gz`.
pub fn unpacked(path: &Path) -> PathBuf {
    if path.extension().is_some_and(|end| end.eq_ignore_ascii_case("gz")) {
        path.with_extension("")
    } else {
        path.into()
    }
}

/// Opens a file of at most so many bytes.
pub fn open(path: &Path, most_bytes: u64) -> Result<File> {
    let whole = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let unreadable = |error| failure(ErrorKind::Io, "read", &whole, error);
    let file = File::open(path).map_err(unreadable)?;
    let metadata = file.metadata().map_err(unreadable)?;
    if metadata.is_dir() {
        return Err(failure(ErrorKind::Io, "read", &whole, "it is a folder"));
    }
    if metadata.len() > most_bytes {
        let why = format!("it is larger than the limit of {} GiB", most_bytes >> 30);
        return Err(failure(ErrorKind::Limit, "read", &whole, why));
    }
    Ok(file)
}

/// The whole of such a file.
pub fn read(path: &Path, most_bytes: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = open(path, most_bytes)?.take(most_bytes).read_to_end(&mut bytes);
    read.map(|_| bytes).map_err(|error| failure(ErrorKind::Io, "read", path, error))
}

/// Writes a file so that a reader sees either its old contents or all of the new ones. A link is
/// followed. A device, a pipe or an open descriptor such as `/dev/stdout` is appended to.
pub fn write_atomically(path: &Path, contents: &str) -> Result<()> {
    let written = regular_file(path).and_then(|regular| match regular {
        Some(path) => with_draft(&path, |mut file, draft| {
            file.write_all(contents.as_bytes())?;
            file.sync_all()?;
            fs::rename(draft, &path)
        }),
        None => File::options().append(true).open(path)?.write_all(contents.as_bytes()),
    });
    written.map_err(|error| failure(ErrorKind::Io, "write", path, error))
}

/// Fails if [`write_atomically`] would, so that no long job is done in vain.
pub fn check_writable(path: &Path) -> Result<()> {
    let tried = regular_file(path).and_then(|regular| {
        regular.map_or(Ok(()), |path| with_draft(&path, |_, draft| fs::remove_file(draft)))
    });
    tried.map_err(|error| failure(ErrorKind::Io, "write", path, error))
}

/// Where the path's links lead, unless that is something that a rename must not replace.
fn regular_file(path: &Path) -> io::Result<Option<PathBuf>> {
    if path.is_dir() || path.as_os_str().to_string_lossy().ends_with(std::path::is_separator) {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let folder = path.parent().unwrap_or(&path).canonicalize()?;
        if folder.starts_with("/proc") || folder == Path::new("/dev/fd") {
            return Ok(None);
        }
        match fs::read_link(&path) {
            Ok(target) => path = folder.join(target),
            Err(_) => return Ok((path.is_file() || !path.exists()).then_some(path)),
        }
    }
    Err(io::Error::other("too many levels of links"))
}

/// Hands over a new file beside `path`, which is removed if the work fails.
fn with_draft(path: &Path, work: impl FnOnce(File, &Path) -> io::Result<()>) -> io::Result<()> {
    static DRAFTS: AtomicUsize = AtomicUsize::new(0);
    let number = DRAFTS.fetch_add(1, Ordering::Relaxed);
    let draft = path.with_file_name(format!(".dtree-{}-{number}.tmp", std::process::id()));
    let done = File::create(&draft).and_then(|file| {
        if let Ok(old) = fs::metadata(path) {
            file.set_permissions(old.permissions())?;
        }
        work(file, &draft)
    });
    done.inspect_err(|_| drop(fs::remove_file(&draft)))
}
