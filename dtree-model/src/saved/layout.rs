//! Gives each top-level entry, field and node a line, so that a change in one subtree changes only
//! that subtree's lines.

use std::io::{Result, Write};

use serde::Serialize;
use serde_json::ser::Formatter;

pub(super) fn written(value: &impl Serialize, formatter: impl Formatter) -> Vec<u8> {
    let mut serializer = serde_json::Serializer::with_formatter(Vec::new(), formatter);
    value.serialize(&mut serializer).expect("a document has only keys that JSON can hold");
    serializer.into_inner()
}

#[derive(Default)]
pub(super) struct Lines {
    /// The objects that are open.
    depth: usize,
    starts_element: bool,
    /// Whether the last thing written is an object on a line of its own.
    ended_line: bool,
}

impl Formatter for Lines {
    fn begin_object<W: ?Sized + Write>(&mut self, out: &mut W) -> Result<()> {
        self.depth += 1;
        out.write_all(if self.starts_element { b"\n    {" } else { b"{" })
    }

    fn end_object<W: ?Sized + Write>(&mut self, out: &mut W) -> Result<()> {
        (self.depth, self.ended_line) = (self.depth - 1, true);
        out.write_all(if self.depth == 0 { b"\n}\n" } else { b"}" })
    }

    fn begin_object_key<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> Result<()> {
        (self.starts_element, self.ended_line) = (false, false);
        out.write_all(match (self.depth, first) {
            (1, true) => b"\n  ",
            (1, false) => b",\n  ",
            (_, true) => b"",
            (_, false) => b", ",
        })
    }

    fn begin_object_value<W: ?Sized + Write>(&mut self, out: &mut W) -> Result<()> {
        out.write_all(b": ")
    }

    fn begin_array_value<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> Result<()> {
        self.starts_element = true;
        out.write_all(if first { b"" } else { b"," })
    }

    fn end_array<W: ?Sized + Write>(&mut self, out: &mut W) -> Result<()> {
        out.write_all(if std::mem::take(&mut self.ended_line) { b"\n  ]" } else { b"]" })
    }
}
