use std::fmt;

use super::{Split, Test};
use crate::schema::{Datum, Field, Key, Schema, distinct_keys};
use crate::text::printable;

/// The values of one feature that take a branch.
#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    /// The feature's index in the schema.
    pub feature: usize,
    values: Values,
    missing: bool,
}

#[derive(Clone, Debug, PartialEq)]
enum Values {
    Range { above: Option<Key>, at_most: Option<Key> },
    In(Vec<Key>),
    NotIn(Vec<Key>),
}

impl Condition {
    /// The condition of a branch, or with `None` of the categories that have no branch.
    pub fn of(split: &Split, branch: Option<usize>) -> Self {
        let values = match (&split.test, branch) {
            (Test::AtMost(key), Some(0)) => Values::Range { above: None, at_most: Some(*key) },
            (Test::AtMost(key), _) => Values::Range { above: Some(*key), at_most: None },
            (Test::Among(set), Some(0)) => Values::In(set.clone()),
            (Test::Each(set), Some(branch)) => {
                Values::In(set.get(branch).copied().into_iter().collect())
            }
            (Test::Among(set) | Test::Each(set), _) => Values::NotIn(set.clone()),
        };
        Self { feature: split.feature, values, missing: branch == Some(split.missing) }
    }

    /// Narrows it to the values that also meet another condition on the same feature.
    pub fn narrow(&mut self, other: &Self) {
        use Values::{In, NotIn, Range};
        let filtered = |set: &[Key], by: &[Key], inside| {
            In(set.iter().copied().filter(|key| by.contains(key) == inside).collect())
        };
        self.missing &= other.missing;
        self.values = match (&self.values, &other.values) {
            (Range { above: a, at_most: b }, Range { above: c, at_most: d }) => {
                Range { above: *a.max(c), at_most: b.iter().chain(d).copied().min() }
            }
            (In(set), In(other)) => filtered(set, other, true),
            (In(set), NotIn(other)) | (NotIn(other), In(set)) => filtered(set, other, false),
            (NotIn(set), NotIn(other)) => NotIn(distinct_keys([&set[..], other].concat())),
            (In(set), Range { above, at_most }) | (Range { above, at_most }, In(set)) => In(set
                .iter()
                .copied()
                .filter(|&key| Some(key) > *above && at_most.is_none_or(|end| key <= end))
                .collect()),
            (range, NotIn(_)) | (NotIn(_), range) => range.clone(),
        };
    }

    /// The condition in words, such as `petal_width <= 0.8`. It is safe to print.
    pub fn describe(&self, schema: &Schema) -> String {
        format!("{} {}", schema.features[self.feature].name, self.wording(schema))
    }

    /// The part after the feature's name.
    pub fn wording(&self, schema: &Schema) -> Wording {
        let field = &schema.features[self.feature];
        let mentions_missing = self.missing && field.optional;
        let (relation, values) = match &self.values {
            Values::In(set) if set.is_empty() => ("is", "missing".into()),
            Values::NotIn(set) if set.is_empty() => ("is", "present".into()),
            Values::In(set) => return categories(field, set, true, mentions_missing),
            Values::NotIn(set) => return categories(field, set, false, mentions_missing),
            Values::Range { above, at_most } => {
                match [above, at_most].map(|end| end.map(|key| field.ty.datum(key))) {
                    [Some(low), Some(high)] => (">", format!("{low} and <= {high}")),
                    [Some(low), None] => (">", low.to_string()),
                    [None, high] => ("<=", high.unwrap_or(Datum::Missing).to_string()),
                }
            }
        };
        let is_range = matches!(self.values, Values::Range { .. });
        Wording { relation, values, missing: (is_range && mentions_missing).then_some(true) }
    }
}

/// A condition in words, without its feature's name.
#[derive(Clone, Debug, PartialEq)]
pub struct Wording {
    /// Such as `<=`, `=` or `not in`.
    pub relation: &'static str,
    /// What the feature is compared with.
    pub values: String,
    /// Whether a missing value meets it too, where that needs saying.
    pub missing: Option<bool>,
}

impl Wording {
    /// What follows the values.
    pub fn ending(&self) -> &'static str {
        self.missing.map_or("", |meets| if meets { " or missing" } else { " and present" })
    }
}

impl fmt::Display for Wording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}{}", self.relation, self.values, self.ending())
    }
}

/// Lists the set or its complement, whichever is shorter.
fn categories(field: &Field, set: &[Key], inside: bool, or_missing: bool) -> Wording {
    let count = field.ty.categories().unwrap_or(0);
    let flip =
        count > 0 && if inside { 2 * set.len() > count + 2 } else { 2 * set.len() + 2 >= count };
    let others = || (0..count as Key).filter(|key| set.binary_search(key).is_err()).collect();
    let listed: Vec<_> = if flip { others() } else { set.to_vec() };
    let label = |&key: &Key| printable(&field.ty.datum(key).to_string()).into_owned();
    let (labels, is_listed) = (listed.iter().map(label).collect::<Vec<_>>(), inside != flip);
    // "Not this" would seem to include a missing value.
    let missing = (or_missing || field.optional && !is_listed).then_some(or_missing);
    let (relation, values, missing) = match &labels[..] {
        [] if is_listed => ("is", "missing".into(), None),
        [] if !or_missing => ("is", "present".into(), None),
        [label] => (if is_listed { "=" } else { "!=" }, label.clone(), missing),
        _ => {
            (if is_listed { "in" } else { "not in" }, format!("{{{}}}", labels.join(", ")), missing)
        }
    };
    Wording { relation, values, missing }
}
