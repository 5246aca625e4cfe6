//! Answers for one row.

use super::Model;
use crate::estimator::Ensemble;
use crate::schema::{Datum, Field, FieldType, Key, find_truth};
use crate::text::{normalized, quoted, suggestion};
use crate::tree::{Condition, NodeId, Prediction, Split};
use crate::{Error, Result};

/// One row that fits a model, ready to be asked about.
#[derive(Clone, Debug)]
pub struct Row<'a> {
    model: &'a Model,
    keys: Vec<Option<Key>>,
    unseen: Vec<usize>,
}

impl Model {
    /// The answer for one row, given as values by header or field name. Other names are ignored.
    /// A label that training never saw counts as missing, and so does NaN.
    pub fn predict<'a>(
        &self,
        row: impl IntoIterator<Item = (&'a str, Datum<'a>)>,
    ) -> Result<Datum<'_>> {
        Ok(self.row(row)?.predict())
    }

    /// The probability of each of the schema's classes for such a row.
    pub fn predict_proba<'a>(
        &self,
        row: impl IntoIterator<Item = (&'a str, Datum<'a>)>,
    ) -> Result<Vec<f32>> {
        Ok(self.row(row)?.predict_proba())
    }

    /// The answer for a value of each feature, in the schema's order. A single tree looks only
    /// at the values on the row's path.
    pub fn predict_values<'a>(&self, values: &[impl Into<Datum<'a>> + Copy]) -> Result<Datum<'_>> {
        if self.is_ensemble() {
            return Ok(self.row_of(values.iter().copied())?.predict());
        }
        self.check_width(values.len())?;
        let (tree, mut id) = (self.tree(), NodeId::ROOT);
        while let Some(split) = &tree[id].split {
            let key = self.key_of(split.feature, values[split.feature].into())?;
            let Some(branch) = split.branch(key) else { break };
            id = split.child(branch);
        }
        Ok(self.answer(&tree[id]))
    }

    /// Checks a row of values by name, as [`Self::predict`] takes it.
    pub fn row<'a>(&self, row: impl IntoIterator<Item = (&'a str, Datum<'a>)>) -> Result<Row<'_>> {
        let (features, mut index) = (&self.schema.features, None);
        let (mut values, mut others) = (vec![None; features.len()], Vec::new());
        for (place, (name, value)) in row.into_iter().enumerate() {
            let in_order = features.get(place).filter(|field| field.column == name).map(|_| place);
            let found =
                in_order.or_else(|| index.get_or_insert_with(|| self.schema.index()).find(name));
            match found.filter(|&feature| feature < features.len()) {
                Some(feature) if values[feature].replace(value).is_some() => {
                    return Err(Error::new(format!("{} is given twice", quoted(name))));
                }
                Some(_) => {}
                None => others.push(name),
            }
        }
        if let Some(absent) = (0..values.len()).find(|&at| values[at].is_none() && self.tests(at)) {
            let name = &features[absent].name;
            let hint = match others.is_empty() {
                true => "give `Datum::Missing` if it has none".into(),
                false => format!("of the other names given, {}", suggestion(name, others)),
            };
            return Err(Error::new(format!("no value for `{name}`; {hint}")));
        }
        self.row_of(values.into_iter().map(|value| value.unwrap_or(Datum::Missing)))
    }

    /// Checks a row that has a value for each feature, in the schema's order.
    pub fn row_of<'a>(
        &self,
        values: impl IntoIterator<Item: Into<Datum<'a>>, IntoIter: ExactSizeIterator>,
    ) -> Result<Row<'_>> {
        let values = values.into_iter();
        self.check_width(values.len())?;
        let mut row =
            Row { model: self, keys: Vec::with_capacity(values.len()), unseen: Vec::new() };
        for (feature, value) in values.map(Into::into).enumerate() {
            let key = self.key_of(feature, value)?;
            if key.is_none() && matches!(value, Datum::Text(_)) {
                row.unseen.push(row.keys.len());
            }
            row.keys.push(key);
        }
        Ok(row)
    }

    /// One of some rows.
    ///
    /// # Panics
    /// If [`Self::check_rows`] fails.
    pub fn row_in(&self, rows: &super::Rows, row: usize) -> Row<'_> {
        self.assert_rows(rows);
        let keys = (0..self.schema.features.len()).map(|feature| rows.key(row, feature));
        Row { model: self, keys: keys.collect(), unseen: Vec::new() }
    }

    #[inline]
    fn key_of(&self, feature: usize, value: Datum) -> Result<Option<Key>> {
        let field = &self.schema.features[feature];
        let key = match (value, &field.ty) {
            (Datum::Missing, _) => return Ok(None),
            (Datum::Number(number), _) if number.to_f64().is_nan() => return Ok(None),
            (Datum::Text(text), ty @ FieldType::Category(_)) => {
                return Ok(ty.parse(text).or_else(|| ty.parse(&normalized(text))));
            }
            (Datum::Number(number), FieldType::Number(ty)) => {
                ty.key_to_route(number, self.fractions[feature])
            }
            (Datum::Bool(truth), FieldType::Bool) => Some(truth.into()),
            (Datum::Bool(truth), FieldType::Category(labels)) => {
                find_truth(labels, truth).map(|index| index as Key)
            }
            _ => None,
        };
        key.map(Some).ok_or_else(|| misfit(field, value))
    }

    #[inline]
    fn check_width(&self, given: usize) -> Result<()> {
        match self.schema.features.len() {
            width if width == given => Ok(()),
            width => {
                Err(Error::new(format!("the model has {width} features, and the row {given}")))
            }
        }
    }
}

impl<'a> Row<'a> {
    fn prediction(&self) -> Prediction {
        let (estimator, classes) = (&self.model.estimator, self.model.schema.classes.len());
        match estimator.head() {
            Some(head) => Ensemble::prediction(&head, &self.predict_raw(), classes),
            None => estimator.predict(classes, |feature| self.keys[feature]),
        }
    }

    /// The model's answer.
    pub fn predict(&self) -> Datum<'a> {
        match self.model.estimator.head() {
            Some(head) => self.model.schema.target.ty.datum(self.model.key_of_raw(
                &head,
                &self.predict_raw(),
                &mut Vec::new(),
            )),
            None => self
                .model
                .answer(&self.model.tree()[self.model.tree().route(|feature| self.keys[feature])]),
        }
    }

    /// The probability of each of the schema's classes.
    pub fn predict_proba(&self) -> Vec<f32> {
        self.prediction().all_shares(self.model.schema.classes.len())
    }

    /// The scores before the link: one for an amount or for two classes, and else one a class.
    /// A single tree's are its amount or its probabilities.
    pub fn predict_raw(&self) -> Vec<f64> {
        self.model.raw(|feature| self.keys[feature])
    }

    /// Each feature's part of the raw score. Among several, it is that of the class answered.
    pub fn contributions(&self) -> Contributions {
        let mut values = vec![0.0; self.keys.len()];
        let base = self.model.estimator.contribute(
            self.model.schema.classes.len(),
            |feature| self.keys[feature],
            &mut values,
        );
        Contributions { base, values }
    }

    /// The fields whose label training never saw. They count as missing.
    pub fn unseen(&self) -> impl Iterator<Item = &'a Field> {
        self.unseen.iter().map(|&feature| &self.model.schema.features[feature])
    }

    /// The tests on the row's path, from the root down, as generated code words them. An
    /// ensemble has no one path, and gives none.
    pub fn explain(&self) -> Vec<String> {
        let (schema, tree) = (&self.model.schema, self.model.tree());
        let splits =
            tree.path(|feature| self.keys[feature]).filter_map(|id| tree[id].split.as_ref());
        let step = |split: &Split| match (&schema.features[split.feature], self.keys[split.feature])
        {
            // Only an `Option`'s conditions say where a missing value goes.
            (field, None) if !field.optional => format!("{} is missing", field.name),
            (_, key) => Condition::of(split, split.branch(key)).describe(schema),
        };
        splits.filter(|_| !self.model.is_ensemble()).map(step).collect()
    }
}

/// Each feature's part of one row's raw score. With the base, they add up to it.
#[derive(Clone, Debug, PartialEq)]
pub struct Contributions {
    /// The score before any test.
    pub base: f64,
    /// Each feature's part, in the schema's order.
    pub values: Vec<f64>,
}

#[cold]
fn misfit(field: &Field, value: Datum) -> Error {
    let kind = if matches!(value, Datum::Text(_)) { "the text " } else { "" };
    let (name, ty, value) = (&field.name, field.ty.name(), quoted(&value.to_string()));
    Error::new(format!("`{name}` is of type `{ty}`, which cannot hold {kind}{value}"))
}
