//! From a file to UTF-8 in which every line ends with `\n`.

use dtree_model::{Error, Position, Result, limits};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::io::{self, BufRead, BufReader, Cursor, Read};

use super::request::Request;
use super::source::{Opened, unreadable};

pub(super) const CHUNK_BYTES: usize = 128 << 10;
/// Enough lines to tell a file's delimiter and header by.
pub(super) const HEAD_LINES: usize = 100;

pub(super) struct Input<'a> {
    pub file: String,
    pub encoding: &'static Encoding,
    /// The first lines.
    pub head: String,
    /// The whole text, those lines included.
    pub text: Box<dyn Read + 'a>,
}

impl<'a> Input<'a> {
    pub(super) fn open(opened: Opened<'a>, request: &Request) -> Result<Self> {
        let (file, start) = (opened.file.clone(), &opened.start);
        // The training file's encoding would garble a file that has since been saved as UTF-8.
        let is_utf8 = !start.is_ascii()
            && Encoding::utf8_valid_up_to(start) >= start.len().min(CHUNK_BYTES - 3);
        let saved = request.either(|options| options.encoding).filter(|_| !is_utf8);
        let encoding = request.given.encoding.or(saved).filter(|&encoding| encoding != UTF_8);
        let decoded = DecodeReaderBytesBuilder::new()
            .encoding(encoding)
            .bom_override(true)
            .strip_bom(true)
            .utf8_passthru(true)
            .build(opened.bytes());
        let mut text =
            BufReader::with_capacity(CHUNK_BYTES, Newlines { inner: decoded, last: b'\n' });
        let (mut head, mut first) = (Vec::new(), text.by_ref().take(limits::RECORD_BYTES as u64));
        for _ in 0..HEAD_LINES {
            first.read_until(b'\n', &mut head).map_err(|error| unreadable(&file, error))?;
        }
        let (encoding, lines) =
            (encoding.unwrap_or(UTF_8), String::from_utf8_lossy(&head).into_owned());
        if lines.lines().next().is_some_and(|line| line.contains('\0')) {
            return Err(undecodable(&file, 1, encoding));
        }
        Ok(Self { file, encoding, head: lines, text: Box::new(Cursor::new(head).chain(text)) })
    }
}

pub(super) fn undecodable(file: &str, line: usize, encoding: &'static Encoding) -> Error {
    // Nearly any bytes are text in some encoding, so a guess would pass and garble the labels.
    let fix = "save the file as UTF-8, or name the `encoding` that it was saved in";
    Error::new(format!("these bytes are not {} text; {fix}", encoding.name()))
        .at(Position::line(file, line))
}

/// The text, or else how many of its bytes were decoded well. UTF-8 arrives unchecked, and a
/// decoder leaves a replacement character.
#[inline]
pub(super) fn decoded<'t>(bytes: &'t [u8], encoding: &'static Encoding) -> Result<&'t str, usize> {
    let text = str::from_utf8(bytes).map_err(|error| error.valid_up_to())?;
    if encoding == UTF_8 { Ok(text) } else { text.find('\u{fffd}').map_or(Ok(text), Err) }
}

pub(super) fn newlines(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte == b'\n').count()
}

/// Ends every line with `\n`, the last too. The `csv` crate counts only those.
struct Newlines<R> {
    inner: R,
    last: u8,
}

impl<R: Read> Read for Newlines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        if count == 0 {
            let is_ended = matches!(std::mem::replace(&mut self.last, b'\n'), b'\n' | b'\r');
            return if is_ended { Ok(0) } else { b"\n".as_slice().read(buffer) };
        }
        if self.last != b'\r' && !buffer[..count].contains(&b'\r') {
            self.last = buffer[count - 1];
            return Ok(count);
        }
        let (mut index, mut kept) = (0, 0);
        while index < count {
            let byte = buffer[index];
            buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
            kept += (byte != b'\n' || self.last != b'\r') as usize;
            (self.last, index) = (byte, index + 1);
        }
        if kept == 0 { self.read(buffer) } else { Ok(kept) }
    }
}
