//! Opens a source, unpacks it, and tells from its first bytes what it is.

use std::io::{self, Cursor, Read};
use std::path::Path;

use dtree_model::{Error, ErrorKind, Result, files, limits};
use flate2::read::MultiGzDecoder;

use super::input::CHUNK_BYTES;

/// Where a table comes from.
#[derive(Clone, Copy, Debug)]
pub enum Source<'a> {
    /// A file.
    File(&'a Path),
    /// A file's contents.
    Bytes(&'a [u8]),
    /// The program's standard input.
    StandardInput,
}

const SPREADSHEET: &str = "a spreadsheet; save the sheet as CSV";
/// How files start that are not read, the extensions that they have, and what to say of them.
const REFUSED: [(&[u8], &[&str], &str); 8] = [
    (b"\xd0\xcf\x11\xe0", &["xls", "xlsx", "xlsm", "xlsb", "ods", "numbers"], SPREADSHEET),
    (
        b"PK\x03\x04",
        &["zip"],
        "a zip archive or a spreadsheet; unpack it, or save the sheet as CSV",
    ),
    (b"\xfd7zXZ", &[], "compressed with xz; unpack it, or use gzip"),
    (b"\x28\xb5\x2f\xfd", &[], "compressed with zstd; unpack it, or use gzip"),
    (b"BZh91AY", &["bz2"], "compressed with bzip2; unpack it, or use gzip"),
    (b"ARROW1\0", &[], "an Arrow or Feather file; save it as Parquet or CSV"),
    (b"SQLite format 3\0", &[], "an SQLite database; export the table as CSV"),
    (b"%%MatrixMarket", &[], "a sparse matrix; save it as a table with every cell, such as CSV"),
];

pub(super) struct Opened<'a> {
    /// What messages call it.
    pub file: String,
    /// In lower case, and before any `.gz`.
    pub extension: String,
    /// The first bytes.
    pub start: Vec<u8>,
    rest: Box<dyn Read + 'a>,
    /// The file, if it holds these very bytes and can be read in any order.
    #[cfg_attr(
        not(feature = "parquet"),
        expect(dead_code, reason = "only Parquet is read out of order")
    )]
    pub plain: Option<&'a Path>,
}

impl<'a> Opened<'a> {
    pub(super) fn new(source: Source<'a>, file: &str) -> Result<Self> {
        let (path, bytes): (_, Box<dyn Read>) = match source {
            Source::File(path) => (Some(path), Box::new(files::open(path, limits::FILE_BYTES)?)),
            Source::Bytes(bytes) => (None, Box::new(bytes)),
            Source::StandardInput => (None, Box::new(io::stdin().lock())),
        };
        let extension = path
            .and_then(|path| {
                Some(files::unpacked(path).extension()?.to_string_lossy().to_lowercase())
            })
            .unwrap_or_default();
        let mut opened = Self {
            file: file.into(),
            extension,
            start: Vec::new(),
            rest: bytes,
            plain: path.filter(|path| path.is_file()),
        }
        .started()?;
        if opened.start.starts_with(b"\x1f\x8b") {
            let (file, extension) = (opened.file.clone(), opened.extension.clone());
            let unpacked =
                Limited(MultiGzDecoder::new(opened.bytes()).take(limits::FILE_BYTES + 1));
            opened =
                Self { file, extension, start: Vec::new(), rest: Box::new(unpacked), plain: None }
                    .started()?;
        }
        let is_tar = opened.start.get(257..262) == Some(b"ustar");
        let refused = REFUSED.iter().find(|(start, extensions, _)| {
            extensions.contains(&opened.extension.as_str()) || opened.start.starts_with(start)
        });
        match refused.map(|entry| entry.2).or(is_tar.then_some("a tar archive; unpack it")) {
            Some(what) => Err(Error::new(format!("{file} is {what}"))),
            None => Ok(opened),
        }
    }

    fn started(mut self) -> Result<Self> {
        let read = self.rest.by_ref().take(CHUNK_BYTES as u64).read_to_end(&mut self.start);
        read.map_err(|error| unreadable(&self.file, error)).map(|_| self)
    }

    /// All of it, from the start.
    pub(super) fn bytes(self) -> impl Read + 'a {
        Cursor::new(self.start).chain(self.rest)
    }
}

impl Source<'_> {
    pub(super) fn name(self) -> String {
        match self {
            Self::File(path) => files::name(path),
            Self::Bytes(_) => "the data".into(),
            Self::StandardInput => "the standard input".into(),
        }
    }
}

pub(super) fn unreadable(file: &str, error: impl std::fmt::Display) -> Error {
    Error::of_kind(ErrorKind::Io, format!("cannot read {file}: {error}"))
}

/// Fails where a `Take` would end quietly.
struct Limited<R>(io::Take<R>);

impl<R: Read> Read for Limited<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer).map_err(|error| {
            io::Error::other(format!("its gzip data is damaged or cut short ({error})"))
        })?;
        match self.0.limit() {
            0 => Err(io::Error::other(format!(
                "unpacked, it is larger than the limit of {} GiB",
                limits::FILE_BYTES >> 30
            ))),
            _ => Ok(count),
        }
    }
}
