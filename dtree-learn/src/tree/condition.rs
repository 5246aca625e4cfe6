use super::{Split, Test};
use crate::schema::{Field, Key, Schema};
use crate::sort;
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
    pub(crate) fn of(split: &Split, branch: Option<usize>) -> Self {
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
            (NotIn(set), NotIn(other)) => NotIn(sort::distinct([&set[..], other].concat())),
            // A number's only sets are those of the test for a missing value: none, or all.
            (none @ In(_), Range { .. }) | (Range { .. }, none @ In(_)) => none.clone(),
            (range, NotIn(_)) | (NotIn(_), range) => range.clone(),
        };
    }

    /// The condition in words, such as `petal_width <= 0.8`. It is safe to print.
    pub fn describe(&self, schema: &Schema) -> String {
        format!("{} {}", schema.features[self.feature].name, self.wording(schema))
    }

    /// The part after the feature's name.
    pub fn wording(&self, schema: &Schema) -> String {
        let field = &schema.features[self.feature];
        let value = |key| field.ty.datum(key);
        let missing = self.missing && field.optional;
        let values = match &self.values {
            Values::In(set) if set.is_empty() => return "is missing".into(),
            Values::NotIn(set) if set.is_empty() => return "is present".into(),
            Values::In(set) => categories(field, set, true),
            Values::NotIn(set) => categories(field, set, false),
            Values::Range { above, at_most } => {
                let above = above.map(|key| format!("> {}", value(key)));
                let at_most = at_most.map(|key| format!("<= {}", value(key)));
                above.into_iter().chain(at_most).collect::<Vec<_>>().join(" and ")
            }
        };
        match (values.as_str(), missing) {
            ("in {}", _) => "is missing".into(),
            ("not in {}", false) => "is present".into(),
            (_, true) => values + " or missing",
            // "Not this" would seem to include a missing value.
            _ if field.optional && values.starts_with(['!', 'n']) => values + " and present",
            _ => values,
        }
    }
}

/// Lists the set or its complement, whichever is shorter.
fn categories(field: &Field, set: &[Key], inside: bool) -> String {
    let count = field.ty.categories().unwrap_or(0);
    let flip = if inside { 2 * set.len() > count + 2 } else { 2 * set.len() + 2 >= count };
    let others = || (0..count as Key).filter(|key| set.binary_search(key).is_err()).collect();
    let listed: Vec<_> = if flip { others() } else { set.to_vec() };
    let labels: Vec<_> = listed
        .iter()
        .map(|&key| printable(&field.ty.datum(key).to_string()).into_owned())
        .collect();
    match (&labels[..], inside != flip) {
        ([label], true) => format!("= {label}"),
        ([label], false) => format!("!= {label}"),
        (_, true) => format!("in {{{}}}", labels.join(", ")),
        (_, false) => format!("not in {{{}}}", labels.join(", ")),
    }
}
