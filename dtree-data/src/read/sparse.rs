//! Tells libsvm's format, which would otherwise pass for text parted by spaces.

use dtree_model::{Error, Result};
use dtree_options::Reading;

use super::input::Input;

/// A label, and then `index:value` pairs by ascending index. Returns how many there are.
fn pairs(line: &str) -> Option<usize> {
    let mut words = line.split_whitespace().filter(|word| !word.starts_with("qid:"));
    words.next()?.split(',').all(|label| label.parse::<f64>().is_ok()).then_some(())?;
    let index = |word: &str| {
        word.split_once(':').filter(|pair| pair.1.parse::<f64>().is_ok())?.0.parse::<u32>().ok()
    };
    words
        .map(index)
        .collect::<Option<Vec<_>>>()
        .filter(|indices| indices.is_sorted_by(|a, b| a < b))
        .map(|indices| indices.len())
}

pub(super) fn refuse(Input { file, head, .. }: &Input, given: &Reading) -> Result<()> {
    let lines = head
        .lines()
        .filter_map(|line| line.split('#').next())
        .filter(|line| !line.trim().is_empty());
    let pairs = lines.take(20).map(pairs).sum::<Option<usize>>();
    match pairs > Some(0) && given.delimiter.is_none() && given.header.is_none() {
        true => Err(Error::new(format!(
            "{file} is in libsvm's sparse format; save it as a table with every cell, such as CSV"
        ))),
        false => Ok(()),
    }
}
