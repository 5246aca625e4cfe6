//! Tells an edited model from one that a JSON tool has only laid out anew.

use std::io::{Result, Write};

use serde_json::ser::{CompactFormatter, Formatter};
use xxhash_rust::xxh64::xxh64;

use super::document::Document;
use super::layout::written;

fn hashed(bytes: &[u8]) -> String {
    format!("{:016x}", xxh64(bytes, 0))
}

/// Floats by their bits, since libraries and their releases spell the same number differently.
struct Bits;

impl Formatter for Bits {
    fn write_f32<W: ?Sized + Write>(&mut self, out: &mut W, value: f32) -> Result<()> {
        out.write_all(&value.to_le_bytes())
    }

    fn write_f64<W: ?Sized + Write>(&mut self, out: &mut W, value: f64) -> Result<()> {
        out.write_all(&value.to_le_bytes())
    }
}

/// The checksum of a document that has none yet.
pub(super) fn of(document: &Document) -> String {
    hashed(&written(document, Bits))
}

/// Takes the checksum out of a document that was read from `text`, and says whether it holds.
pub(super) fn holds(document: &mut Document, text: &str) -> bool {
    let Some(saved) = document.checksum.take() else { return false };
    if document.version > 1 {
        return saved == of(document);
    }
    // Version 1 hashed its own text up to the checksum, without white space.
    let holds_for =
        |text: &str| saved == hashed(text.split_ascii_whitespace().collect::<String>().as_bytes());
    let as_written =
        |text: &str| text.rsplit_once("\"checksum\"").is_some_and(|(body, _)| holds_for(body));
    as_written(text) || {
        // A tool may have respelled the numbers. Our `reading` is sorted, so that comes from the text.
        let ours = String::from_utf8_lossy(&written(document, CompactFormatter)).into_owned();
        let reading = |text: &str| text.find("\"reading\":").zip(text.find("\"features\":"));
        reading(&ours).zip(reading(text)).is_some_and(|((start, end), (from, to))| {
            holds_for(
                &[
                    &ours[..start],
                    text.get(from..to).unwrap_or_default(),
                    &ours[end..ours.len() - 1],
                    ",",
                ]
                .concat(),
            )
        })
    }
}
