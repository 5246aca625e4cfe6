//! Numbers the different words of a column. It runs once a cell, unoptimised in the macro, where
//! `HashMap` takes ten times as long.

use dtree_model::text::normalized;

/// The code of a word that came after more different words than any column may have.
pub(crate) const TOO_MANY: u32 = u32::MAX - 1;

/// A quote that follows a space is not a quote to the parser, though people mean it as one.
pub(super) fn unquoted(text: &str) -> &str {
    let inner = text.strip_prefix('"').and_then(|text| text.strip_suffix('"'));
    inner.filter(|text| !text.contains('"')).unwrap_or(text)
}

pub(crate) struct Labels {
    bytes: Vec<u8>,
    /// Each label's start and end in `bytes`, and its hash.
    entries: Vec<(usize, usize, u64)>,
    /// Open addressing: a label's code plus one, or 0. At most half full.
    slots: Vec<u32>,
    most: usize,
}

impl Labels {
    pub(super) fn new(most: usize) -> Self {
        Self { bytes: Vec::new(), entries: Vec::new(), slots: vec![0; 8], most }
    }

    pub(super) fn clear(&mut self) {
        *self = Self::new(self.most);
    }

    /// The labels by code, as they are compared. Two spellings may give the same one.
    pub(crate) fn texts(&self) -> Vec<String> {
        let text = |&(start, end, _)| {
            normalized(unquoted(&String::from_utf8_lossy(&self.bytes[start..end])))
        };
        self.entries.iter().map(text).collect()
    }

    fn each(&self) -> impl Iterator<Item = &[u8]> {
        self.entries.iter().map(|&(start, end, _)| &self.bytes[start..end])
    }

    /// Whether some start with a digit, and all those are digits and then this ending.
    pub(super) fn are_whole(&self, ending: &[u8]) -> bool {
        let unsigned = self.each().map(|label| label.strip_prefix(b"-").unwrap_or(label));
        let mut numbers =
            unsigned.filter(|label| label.first().is_some_and(u8::is_ascii_digit)).peekable();
        numbers.peek().is_some()
            && numbers.all(|label| {
                label
                    .strip_suffix(ending)
                    .is_some_and(|digits| digits.iter().all(u8::is_ascii_digit))
            })
    }

    /// By another's code: the code here of that label, less the ending if it has that.
    pub(super) fn codes_for(&mut self, other: &Self, ending: &[u8]) -> Vec<u32> {
        let labels = other.each().map(|label| label.strip_suffix(ending).unwrap_or(label));
        labels.map(|label| self.code(label, 0, label.len())).collect()
    }

    /// The code of `bytes[start..end]`.
    #[inline]
    pub(super) fn code(&mut self, bytes: &[u8], start: usize, end: usize) -> u32 {
        let (mut hash, mut at) = (0x811c_9dc5_u64, start);
        while at < end {
            hash = ((hash ^ bytes[at] as u64) * 0x0100_0193) & 0xffff_ffff;
            at += 1;
        }
        let slots = &mut *self.slots;
        let mut slot = (hash >> 7) as usize & (slots.len() - 1);
        while slots[slot] != 0 {
            let (from, to, known) = self.entries.as_slice()[slots[slot] as usize - 1];
            if known == hash && self.bytes[from..to] == bytes[start..end] {
                return slots[slot] - 1;
            }
            slot = (slot + 1) & (slots.len() - 1);
        }
        self.add(&bytes[start..end], hash, slot)
    }

    fn add(&mut self, label: &[u8], hash: u64, slot: usize) -> u32 {
        if self.entries.len() == self.most {
            return TOO_MANY;
        }
        self.entries.push((self.bytes.len(), self.bytes.len() + label.len(), hash));
        self.bytes.extend_from_slice(label);
        self.slots[slot] = self.entries.len() as u32;
        if 2 * self.entries.len() > self.slots.len() {
            self.slots = vec![0; 4 * self.slots.len()];
            let mask = self.slots.len() - 1;
            for (&(_, _, hash), code) in self.entries.iter().zip(1..) {
                let mut probes = ((hash >> 7) as usize..).map(|slot| slot & mask);
                let free = probes.find(|&slot| self.slots[slot] == 0);
                self.slots[free.unwrap_or_default()] = code;
            }
        }
        self.entries.len() as u32 - 1
    }
}
