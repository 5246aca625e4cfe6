//! Rare labels that are probably common ones, mistyped.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use super::as_category;
use crate::infer::words::{Word, Words};
use crate::read::Sheet;
use dtree_model::text::{counted, quoted};
use dtree_model::{Result, message};

/// Refuses a rare label that is a common one but for its case, width or a final full stop.
pub(crate) fn misspelled(sheet: &Sheet, column: usize, words: &Words) -> Result<()> {
    let mut spellings = HashMap::<_, Vec<_>>::new();
    for word in words.labels() {
        spellings
            .entry(word.text.trim_end_matches('.').nfkc().collect::<String>().to_lowercase())
            .or_default()
            .push(word);
    }
    let mut groups: Vec<_> = spellings.values().filter(|group| group.len() > 1).collect();
    groups.sort_by_key(|group| group[0].first_row);
    for group in groups {
        let count = |text: &str| {
            group.iter().filter(|word| word.text == text).map(|word| word.count).sum::<usize>()
        };
        let (Some(rare), Some(common)) = (
            group.iter().min_by_key(|word| count(&word.text)),
            group.iter().max_by_key(|word| count(&word.text)),
        ) else {
            continue;
        };
        let (few, many) = (count(&rare.text), count(&common.text));
        if few * 10 <= many || few == 1 && many >= 4 {
            let respect = if rare.text.to_lowercase() == common.text.to_lowercase() {
                "case"
            } else {
                "form"
            };
            let [rare_text, common_text] = [rare, common].map(|word| quoted(&word.text));
            let why = message!(
                "{rare_text} (",
                counted(few, "row", "rows"),
                ") differs only in {respect} from {common_text} ({many} rows); ",
                "correct it, or keep them apart with ",
                as_category(&sheet.columns[column])
            );
            return Err(sheet.error(column, rare.first_row, why));
        }
    }
    Ok(())
}

/// Refuses a label that only ends files and is the start of a common one, as when a log stops in
/// mid-line.
pub(crate) fn cut_short(sheet: &Sheet, column: usize, words: &Words) -> Result<()> {
    if column + 1 != sheet.first_file().columns.len() {
        return Ok(());
    }
    let mut ends: Vec<_> = sheet
        .files()
        .filter_map(|(_, mut rows)| rows.next_back())
        .map(|row| sheet.columns[column].code(row))
        .collect();
    ends.sort_unstable();
    let only_ends_files = |same: &[u32]| {
        words
            .list
            .get(same[0] as usize)
            .filter(|word| word.count == same.len() && !word.missing_label)
    };
    let whole_of = |last: &Word| {
        words.labels().find(|word| {
            word.count >= 2
                && word
                    .text
                    .strip_prefix(&last.text)
                    .is_some_and(|rest| rest.starts_with(char::is_alphabetic))
        })
    };
    let mut lasts = ends.chunk_by(u32::eq).filter_map(only_ends_files);
    let Some((last, whole)) = lasts.find_map(|last| Some((last, whole_of(last)?))) else {
        return Ok(());
    };
    let why = message!(
        quoted(&last.text),
        " looks like ",
        quoted(&whole.text),
        " cut short; delete the row, or keep it with ",
        as_category(&sheet.columns[column])
    );
    Err(sheet.error(column, last.first_row, why))
}
