//! Universal Binary JSON, as a source for serde. Numbers are big-endian, and a container may state
//! its items' type and count in place of markers and an end.

use serde::de::value::{BorrowedStrDeserializer, Error};
use serde::de::{DeserializeSeed, Deserializer, Error as _, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, forward_to_deserialize_any};

const MOST_DEPTH: usize = 64;

type Result<T> = std::result::Result<T, Error>;

pub(super) fn from_slice<'a, T: Deserialize<'a>>(mut bytes: &'a [u8]) -> Result<T> {
    let marker = take::<1>(&mut bytes)?[0];
    T::deserialize(Item { rest: &mut bytes, marker, depth: 0 })
}

fn slice<'a>(rest: &mut &'a [u8], length: usize) -> Result<&'a [u8]> {
    rest.split_off(..length).ok_or_else(|| Error::custom("it ends too soon"))
}

fn take<const N: usize>(rest: &mut &[u8]) -> Result<[u8; N]> {
    Ok(slice(rest, N)?.as_chunks().0[0])
}

fn integer(rest: &mut &[u8], marker: u8) -> Result<i64> {
    Ok(match marker {
        b'i' => i8::from_be_bytes(take(rest)?).into(),
        b'U' => u8::from_be_bytes(take(rest)?).into(),
        b'I' => i16::from_be_bytes(take(rest)?).into(),
        b'l' => i32::from_be_bytes(take(rest)?).into(),
        b'L' => i64::from_be_bytes(take(rest)?),
        _ => return Err(Error::custom(format!("the byte {marker} marks no value"))),
    })
}

/// Whatever is counted takes a byte or more, so no true count exceeds what is left.
fn count(rest: &mut &[u8]) -> Result<usize> {
    let [marker] = take(rest)?;
    let count = usize::try_from(integer(rest, marker)?).ok();
    count.filter(|&count| count <= rest.len()).ok_or_else(|| Error::custom("it ends too soon"))
}

fn text<'a>(rest: &mut &'a [u8]) -> Result<&'a str> {
    let length = count(rest)?;
    str::from_utf8(slice(rest, length)?).map_err(Error::custom)
}

/// A value whose marker has been read.
struct Item<'r, 'a> {
    rest: &'r mut &'a [u8],
    marker: u8,
    depth: usize,
}

struct Container<'r, 'a> {
    rest: &'r mut &'a [u8],
    /// The marker of every item, if they share one.
    marker: Option<u8>,
    left: Option<usize>,
    end: u8,
    depth: usize,
}

impl<'r, 'a> Container<'r, 'a> {
    fn open(Item { rest, marker, depth }: Item<'r, 'a>) -> Result<Self> {
        let shared = if rest.starts_with(b"$") { Some(take::<2>(rest)?[1]) } else { None };
        if depth == MOST_DEPTH || matches!(shared, Some(b'Z' | b'T' | b'F')) {
            return Err(Error::custom("it is nested too deeply, or has a list of nothing"));
        }
        let left = if rest.starts_with(b"#") {
            Some(take::<1>(rest).and_then(|_| count(rest))?)
        } else {
            None
        };
        Ok(Self {
            rest,
            marker: shared,
            left,
            end: if marker == b'[' { b']' } else { b'}' },
            depth: depth + 1,
        })
    }

    fn has_next(&mut self) -> bool {
        match &mut self.left {
            Some(left) => left.checked_sub(1).inspect(|&fewer| *left = fewer).is_some(),
            None => self.rest.first() != Some(&self.end) || self.rest.split_off_first().is_none(),
        }
    }

    fn item(&mut self) -> Result<Item<'_, 'a>> {
        let marker = self.marker.map_or_else(|| take::<1>(self.rest).map(|[marker]| marker), Ok)?;
        Ok(Item { rest: self.rest, marker, depth: self.depth })
    }
}

impl<'a> Deserializer<'a> for Item<'_, 'a> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        match self.marker {
            b'Z' => visitor.visit_unit(),
            b'T' | b'F' => visitor.visit_bool(self.marker == b'T'),
            b'd' => visitor.visit_f32(f32::from_be_bytes(take(self.rest)?)),
            b'D' => visitor.visit_f64(f64::from_be_bytes(take(self.rest)?)),
            b'S' => visitor.visit_borrowed_str(text(self.rest)?),
            b'[' => visitor.visit_seq(Container::open(self)?),
            b'{' => visitor.visit_map(Container::open(self)?),
            marker => visitor.visit_i64(integer(self.rest, marker)?),
        }
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        if self.marker == b'Z' { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    forward_to_deserialize_any! {
        <W: Visitor<'a>>
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct
        newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

impl<'a> SeqAccess<'a> for Container<'_, 'a> {
    type Error = Error;

    fn next_element_seed<T: DeserializeSeed<'a>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        if self.has_next() { seed.deserialize(self.item()?).map(Some) } else { Ok(None) }
    }
}

impl<'a> MapAccess<'a> for Container<'_, 'a> {
    type Error = Error;

    fn next_key_seed<K: DeserializeSeed<'a>>(&mut self, seed: K) -> Result<Option<K::Value>> {
        if self.has_next() {
            seed.deserialize(BorrowedStrDeserializer::new(text(self.rest)?)).map(Some)
        } else {
            Ok(None)
        }
    }

    fn next_value_seed<T: DeserializeSeed<'a>>(&mut self, seed: T) -> Result<T::Value> {
        seed.deserialize(self.item()?)
    }
}
