//! Answers for one row.

use super::Model;
use crate::schema::{Datum, Field, FieldType, Key};
use crate::text::{normalized, quoted, suggestion};
use crate::tree::{Condition, NodeId, Split};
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

    /// The answer for a value of each feature, in the schema's order. It does not allocate.
    pub fn predict_values<'a>(&self, values: &[impl Into<Datum<'a>> + Copy]) -> Result<Datum<'_>> {
        self.check_width(values.len())?;
        let mut id = NodeId::ROOT;
        while let Some(split) = &self.tree[id].split {
            let key = key_of(&self.schema.features[split.feature], values[split.feature].into())?;
            let Some(branch) = split.branch(key) else { break };
            id = split.child(branch);
        }
        Ok(self.answer(&self.tree[id]))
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
        for (field, value) in self.schema.features.iter().zip(values.map(Into::into)) {
            let key = key_of(field, value)?;
            if key.is_none() && matches!(value, Datum::Text(_)) {
                row.unseen.push(row.keys.len());
            }
            row.keys.push(key);
        }
        Ok(row)
    }

    /// One of some rows, which must have this model's schema.
    pub fn row_in(&self, rows: &super::Rows, row: usize) -> Row<'_> {
        let keys = (0..self.schema.features.len()).map(|feature| rows.key(row, feature));
        Row { model: self, keys: keys.collect(), unseen: Vec::new() }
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
    fn leaf(&self) -> NodeId {
        self.model.tree.route(|feature| self.keys[feature])
    }

    /// The model's answer.
    pub fn predict(&self) -> Datum<'a> {
        self.model.answer(&self.model.tree[self.leaf()])
    }

    /// The probability of each of the schema's classes.
    pub fn predict_proba(&self) -> Vec<f32> {
        self.model.shares(&self.model.tree[self.leaf()])
    }

    /// The fields whose label training never saw. They count as missing.
    pub fn unseen(&self) -> impl Iterator<Item = &'a Field> {
        self.unseen.iter().map(|&feature| &self.model.schema.features[feature])
    }

    /// The tests on the row's path, from the root down, as generated code words them.
    pub fn explain(&self) -> Vec<String> {
        let (schema, tree) = (&self.model.schema, &self.model.tree);
        let splits =
            tree.path(|feature| self.keys[feature]).filter_map(|id| tree[id].split.as_ref());
        let step = |split: &Split| Condition::of(split, split.branch(self.keys[split.feature]));
        splits.map(|split| step(split).describe(schema)).collect()
    }
}

#[inline]
fn key_of(field: &Field, value: Datum) -> Result<Option<Key>> {
    let key = match (value, &field.ty) {
        (Datum::Missing, _) => return Ok(None),
        (Datum::Number(number), _) if number.to_f64().is_nan() => return Ok(None),
        (Datum::Text(text), ty @ FieldType::Category(_)) => {
            return Ok(ty.parse(text).or_else(|| ty.parse(&normalized(text))));
        }
        (Datum::Number(number), FieldType::Number(ty)) => ty.key_to_route(number),
        (Datum::Bool(truth), FieldType::Bool) => Some(truth.into()),
        _ => None,
    };
    key.map(Some).ok_or_else(|| misfit(field, value))
}

#[cold]
fn misfit(field: &Field, value: Datum) -> Error {
    let kind = if matches!(value, Datum::Text(_)) { "the text " } else { "" };
    let (name, ty, value) = (&field.name, field.ty.name(), quoted(&value.to_string()));
    Error::new(format!("`{name}` is of type `{ty}`, which cannot hold {kind}{value}"))
}
