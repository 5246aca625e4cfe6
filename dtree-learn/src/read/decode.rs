//! From bytes to chunks of text in which every line ends with `\n`.

use std::io::Read;

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};

use super::error_at;
use crate::options::Settings;
use crate::text::quoted;
use crate::{Error, Result, limits};

const CHUNK_BYTES: u64 = 128 << 10;
/// Enough lines to tell a file's delimiter and header by.
pub(super) const HEAD_LINES: usize = 100;

pub(super) struct Text<'a> {
    input: Box<dyn Read + 'a>,
    file: &'a str,
    decoder: Decoder,
    state: State,
    /// The last chunk ended with `\r`, so a `\n` that starts this one ends no further line.
    after_return: bool,
}

#[derive(PartialEq)]
enum State {
    Reading,
    Malformed,
    Ended,
}

impl<'a> Text<'a> {
    pub(super) fn new(
        input: Box<dyn Read + 'a>,
        file: &'a str,
        settings: &Settings,
    ) -> Result<Self> {
        let encoding = match &settings.encoding {
            None => UTF_8,
            Some(label) => Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
                let known = "some are \"utf-8\", \"windows-1252\", \"gbk\", \"shift_jis\" and \"utf-16le\"";
                Error::of("encoding", format!("no encoding {}; {known}", quoted(label)))
            })?,
        };
        Ok(Self {
            input,
            file,
            decoder: encoding.new_decoder(),
            state: State::Reading,
            after_return: false,
        })
    }

    /// The next chunk. `line` says which line the earlier chunks reached.
    pub(super) fn next(&mut self, line: impl FnOnce() -> usize) -> Result<Option<String>> {
        match self.state {
            State::Reading => {}
            State::Ended => return Ok(None),
            State::Malformed => return Err(self.undecodable(line())),
        }
        let mut bytes = Vec::with_capacity(CHUNK_BYTES as usize);
        let read = self.input.by_ref().take(CHUNK_BYTES).read_to_end(&mut bytes);
        read.map_err(|error| Error::new(format!("cannot read {}: {error}", self.file)))?;
        let room = self.decoder.max_utf8_buffer_length_without_replacement(bytes.len());
        let mut text = String::with_capacity(room.unwrap_or_default());
        match self
            .decoder
            .decode_to_string_without_replacement(&bytes, &mut text, bytes.is_empty())
            .0
        {
            DecoderResult::InputEmpty if bytes.is_empty() => self.state = State::Ended,
            DecoderResult::InputEmpty => {}
            _ => self.state = State::Malformed,
        }
        if std::mem::replace(&mut self.after_return, text.ends_with('\r')) && text.starts_with('\n')
        {
            text.remove(0);
        }
        if text.as_bytes().contains(&b'\r') {
            let mut lines = text.split('\r');
            let mut joined = String::from(lines.next().unwrap_or_default());
            for line in lines {
                joined.extend((!line.starts_with('\n')).then_some('\n'));
                joined.push_str(line);
            }
            text = joined;
        }
        Ok(Some(text))
    }

    fn undecodable(&self, line: usize) -> Error {
        let encoding = self.decoder.encoding().name();
        let fix =
            "save the file as UTF-8, or name its encoding, as in `encoding = \"windows-1252\"`";
        error_at(self.file, line, format!("these bytes are not {encoding} text; {fix}"))
    }

    /// The first lines.
    pub(super) fn head(&mut self) -> Result<String> {
        let (mut head, mut lines) = (String::new(), 0);
        while lines <= HEAD_LINES && head.len() <= limits::RECORD_BYTES {
            let Some(chunk) = self.next(|| lines + 1)? else { break };
            lines += chunk.matches('\n').take(HEAD_LINES + 1).count();
            head.push_str(&chunk);
        }
        if head.lines().next().is_some_and(|line| line.contains('\0')) {
            return Err(self.undecodable(1));
        }
        Ok(head)
    }

    /// The head and all that follows it.
    pub(super) fn rest(&mut self, mut text: String) -> Result<String> {
        while let Some(chunk) = self.next(|| text.matches('\n').count() + 1)? {
            text.push_str(&chunk);
            if text.len() > limits::JSON_BYTES {
                let limit = limits::JSON_BYTES >> 30;
                return Err(Error::new(format!(
                    "{} is larger than the limit of {limit} GiB for JSON; use CSV",
                    self.file
                )));
            }
        }
        Ok(text)
    }
}
