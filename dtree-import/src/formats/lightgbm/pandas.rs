//! Ties pandas' lists of category names to columns, which the file does not.
//!
//! It lists the names of every pandas category, in the columns' order. But LightGBM splits an ordered
//! category as a number, and a column of plain integers can be categorical without a list. So as
//! many lists as categorical columns do not prove that each belongs to one.

use crate::foreign::{Doubt, Read, Refusal};

/// What the file's `feature_infos` say that training saw in a column.
pub(super) enum Seen {
    /// The codes of a categorical column, less the rarest.
    Codes(Vec<usize>),
    /// The least and the greatest number.
    Range(f64, f64),
    /// It was too constant to use.
    Nothing,
}

impl Seen {
    pub(super) fn parse(summary: &str) -> Self {
        let mut parts = summary.trim_matches(['[', ']']).split(':');
        if summary.is_empty() || summary == "none" {
            Self::Nothing
        } else if summary.starts_with('[') {
            let mut number = || parts.next().and_then(|part| part.parse().ok()).unwrap_or(f64::NAN);
            Self::Range(number(), number())
        } else {
            // The code -1 stands for the missing and the rare.
            Self::Codes(parts.filter_map(|code| code.parse().ok()).collect())
        }
    }

    /// Whether it ran from the first to the last code of so many names.
    fn spans(&self, names: usize) -> bool {
        match self {
            Self::Codes(codes) => codes.contains(&0) && codes.iter().any(|code| code + 1 == names),
            Self::Range(least, greatest) => *least == 0.0 && greatest + 1.0 == names as f64,
            Self::Nothing => false,
        }
    }

    /// Whether it could have been the codes of so many names.
    fn fits(&self, names: usize) -> bool {
        let is_code = |number: f64| number.fract() == 0.0 && (0.0..names as f64).contains(&number);
        match self {
            Self::Codes(codes) => codes.iter().all(|&code| code < names),
            Self::Range(least, greatest) => is_code(*least) && is_code(*greatest),
            Self::Nothing => true,
        }
    }
}

/// Whose the lists are.
pub(super) struct Owners {
    /// By list.
    pub features: Vec<usize>,
    pub doubts: Vec<Doubt>,
}

/// Finds the owners of lists of these `lengths`. `seen` is by feature.
pub(super) fn owners(lengths: &[usize], categorical: &[usize], seen: &[Seen]) -> Read<Owners> {
    let are_categorical = lengths.len() == categorical.len()
        && lengths.iter().zip(categorical).all(|(&names, &feature)| seen[feature].fits(names));
    if are_categorical {
        return Ok(Owners {
            features: categorical.into(),
            doubts: doubts(lengths, categorical, seen),
        });
    }
    match only_fit(lengths, seen) {
        Some(features) => Ok(Owners { features, doubts: Vec::new() }),
        None => Err(Refusal::inexact(
            "category names that it does not tie to its columns",
            "make every categorical feature an unordered pandas category, and every other a number",
        )),
    }
}

/// The columns that the lists fit, in order, if they do so in only one way. That is so if giving
/// each list the first column that it can have, and giving each the last, come to the same.
fn only_fit(lengths: &[usize], seen: &[Seen]) -> Option<Vec<usize>> {
    let mut from_first = 0..seen.len();
    let earliest =
        lengths.iter().map(|&names| from_first.find(|&feature| seen[feature].fits(names)));
    let earliest: Vec<_> = earliest.collect::<Option<_>>()?;

    let mut from_last = 0..seen.len();
    let latest =
        lengths.iter().rev().map(|&names| from_last.rfind(|&feature| seen[feature].fits(names)));
    latest.eq(earliest.iter().rev().copied().map(Some)).then_some(earliest)
}

/// The doubts about giving each of the `categorical` features a list, in turn.
fn doubts(lengths: &[usize], categorical: &[usize], seen: &[Seen]) -> Vec<Doubt> {
    let may_be_ordered = |feature: usize| {
        matches!(seen[feature], Seen::Range(..))
            && lengths.iter().any(|&names| seen[feature].spans(names))
    };
    let mut owners = Vec::from_iter(0..seen.len());
    owners
        .retain(|&feature| categorical.binary_search(&feature).is_ok() || may_be_ordered(feature));

    let mut doubts = Vec::new();
    for (list, (&names, &feature)) in lengths.iter().zip(categorical).enumerate() {
        // The lists before and after this one need owners too.
        let within_reach = &owners[list..owners.len() - (lengths.len() - 1 - list)];
        let is_rival =
            |&&other: &&usize| matches!(seen[other], Seen::Range(..)) && seen[other].spans(names);
        if let Some(&rival) = within_reach.iter().find(is_rival) {
            doubts.push(Doubt::WhoseNames {
                feature,
                rival,
                is_likely: !seen[feature].spans(names),
            });
        }
    }
    doubts
}
