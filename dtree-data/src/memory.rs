//! Columns in memory. They keep their own types, so nothing is inferred and none is left out.

use std::collections::HashMap;

use dtree_model::schema::{Datum, Field, FieldType, Key, Number, NumberType};
use dtree_model::text::{normalized, quoted};
use dtree_model::{Column, Diagnostic, Error, Keys, Position, Result, limits};
use dtree_options::{Reading, TypeChoice};
use dtree_runtime::key;

use crate::origin::{Converted, Origin, Purpose, Roles, misfit, too_many_labels};

/// One column's values. Slices, vectors and iterators of numbers, `bool`s and strings convert
/// into it, and those of `Option`s of these. `None` and NaN are missing.
#[derive(Clone, Debug)]
pub struct Values {
    ty: FieldType,
    column: Column,
    len: usize,
}

/// A type that a column can hold.
pub trait Cell: Sized {
    #[doc(hidden)]
    fn values<'a>(cells: impl Iterator<Item = Option<&'a Self>> + Clone) -> Values
    where
        Self: 'a;

    #[doc(hidden)]
    fn slice(cells: &[Self]) -> Values {
        Self::values(cells.iter().map(Some))
    }
}

macro_rules! plain_cells {
    ($($type:ty: $field_type:expr, $width:ident, $key:expr, $is_nan:expr;)*) => {$(
        impl Cell for $type {
            fn values<'a>(cells: impl Iterator<Item = Option<&'a Self>> + Clone) -> Values {
                let is_missing = |cell: Option<&Self>| cell.is_none_or(|&cell| $is_nan(cell));
                let key = |cell: Option<&Self>| cell.filter(|_| !is_missing(cell)).map_or(0, |&cell| $key(cell).into());
                let keys: Vec<_> = cells.clone().map(key).collect();
                // A fold has no early exit, and so runs in vectors.
                let has_gaps = cells.clone().fold(false, |any, cell| any | is_missing(cell));
                let missing = if has_gaps { cells.map(is_missing).collect() } else { Vec::new() };
                Values { ty: $field_type, len: keys.len(), column: Column { keys: Keys::$width(keys), missing } }
            }
        }
    )*};
}
plain_cells! {
    bool: FieldType::Bool, Narrow, u8::from, |_| false;
    i8: FieldType::Number(NumberType::I8), Narrow, key::i8, |_| false;
    i16: FieldType::Number(NumberType::I16), Narrow, key::i16, |_| false;
    i32: FieldType::Number(NumberType::I32), Narrow, key::i32, |_| false;
    i64: FieldType::Number(NumberType::I64), Wide, key::i64, |_| false;
    u8: FieldType::Number(NumberType::U8), Narrow, u8::from, |_| false;
    u16: FieldType::Number(NumberType::U16), Narrow, u16::from, |_| false;
    u32: FieldType::Number(NumberType::U32), Narrow, u32::from, |_| false;
    u64: FieldType::Number(NumberType::U64), Wide, u64::from, |_| false;
    usize: FieldType::Number(NumberType::U64), Wide, |cell| cell as u64, |_| false;
    f32: FieldType::Number(NumberType::F32), Narrow, key::f32, f32::is_nan;
    f64: FieldType::Number(NumberType::F64), Wide, key::f64, f64::is_nan;
}

impl Cell for &str {
    fn values<'a>(cells: impl Iterator<Item = Option<&'a Self>> + Clone) -> Values
    where
        Self: 'a,
    {
        Values::of_texts(&mut cells.map(|cell| cell.copied()))
    }
}

impl Cell for String {
    fn values<'a>(cells: impl Iterator<Item = Option<&'a Self>> + Clone) -> Values {
        Values::of_texts(&mut cells.map(|cell| cell.map(String::as_str)))
    }
}

impl<T: Cell> Cell for Option<T> {
    fn values<'a>(cells: impl Iterator<Item = Option<&'a Self>> + Clone) -> Values
    where
        Self: 'a,
    {
        T::values(cells.map(|cell| cell?.as_ref()))
    }
}

impl<T: Cell> From<&[T]> for Values {
    fn from(cells: &[T]) -> Self {
        T::slice(cells)
    }
}

impl<T: Cell> From<&Vec<T>> for Values {
    fn from(cells: &Vec<T>) -> Self {
        T::slice(cells)
    }
}

impl<T: Cell> From<Vec<T>> for Values {
    fn from(cells: Vec<T>) -> Self {
        T::slice(&cells)
    }
}

impl<T: Cell, const N: usize> From<[T; N]> for Values {
    fn from(cells: [T; N]) -> Self {
        T::slice(&cells)
    }
}

impl<T: Cell> FromIterator<T> for Values {
    fn from_iter<I: IntoIterator<Item = T>>(cells: I) -> Self {
        Vec::from_iter(cells).into()
    }
}

impl Values {
    fn of_texts(cells: &mut dyn Iterator<Item = Option<&str>>) -> Self {
        let (mut codes, mut texts) = (HashMap::new(), Vec::new());
        let mut code = |text| {
            *codes.entry(text).or_insert_with(|| {
                texts.push(normalized(text));
                texts.len() - 1
            })
        };
        let rows: Vec<_> = cells.map(|cell| cell.map(&mut code)).collect();
        let mut labels: Vec<_> = texts.iter().filter(|text| !text.is_empty()).cloned().collect();
        labels.sort_unstable();
        labels.dedup();
        let ty = FieldType::Category(labels);
        let by_code: Vec<_> = texts.iter().map(|text| ty.parse(text)).collect();
        let keys: Vec<_> = rows.iter().map(|code| by_code[(*code)?]).collect();
        Self { column: Column::new(&ty, &keys), ty, len: keys.len() }
    }

    /// A column of one kind of datum. Numbers take the first of `i32`, `i64`, `u64`, `f32` and
    /// `f64` that holds them all. The error is the first row of another kind.
    fn of_data(data: &[Datum]) -> Result<Self, usize> {
        let first = data
            .iter()
            .find(|datum| **datum != Datum::Missing)
            .copied()
            .unwrap_or(Datum::Bool(false));
        let differs = |datum: &Datum| {
            *datum != Datum::Missing
                && std::mem::discriminant(datum) != std::mem::discriminant(&first)
        };
        data.iter().position(differs).map_or(Ok(()), Err)?;
        let numbers = || {
            data.iter().filter_map(|datum| {
                if let Datum::Number(number) = datum { Some(*number) } else { None }
            })
        };
        let holds = |ty: &NumberType| {
            numbers().all(|number| match (ty, number) {
                (NumberType::F32, _) => matches!(number, Number::F32(_)),
                _ => matches!(number, Number::Whole(_)) && ty.key(number).is_some(),
            })
        };
        let ty =
            match first {
                Datum::Text(_) => {
                    return Ok(Self::of_texts(&mut data.iter().map(|datum| {
                        if let Datum::Text(text) = datum { Some(*text) } else { None }
                    })));
                }
                Datum::Number(_) => FieldType::Number(
                    [NumberType::I32, NumberType::I64, NumberType::U64, NumberType::F32]
                        .into_iter()
                        .find(holds)
                        .unwrap_or(NumberType::F64),
                ),
                _ => FieldType::Bool,
            };
        let keys: Vec<_> =
            data.iter().map(|&datum| key_of(datum, &ty, Purpose::Training)).collect();
        Ok(Self { column: Column::new(&ty, &keys), ty, len: data.len() })
    }

    fn datum(&self, row: usize) -> Datum<'_> {
        self.column.get(row).map_or(Datum::Missing, |key| self.ty.datum(key))
    }

    fn first_infinity(&self) -> Option<usize> {
        let FieldType::Number(ty @ (NumberType::F32 | NumberType::F64)) = self.ty else {
            return None;
        };
        let ends = [f64::NEG_INFINITY, f64::INFINITY].map(|end| ty.key(Number::F64(end)));
        let [low, high] = ends.map(|end| end.unwrap_or(0));
        let has_one = match &self.column.keys {
            Keys::Narrow(keys) => keys
                .iter()
                .fold(false, |any, &key| any | (key == low as u32) | (key == high as u32)),
            Keys::Wide(keys) => {
                keys.iter().fold(false, |any, &key| any | (key == low) | (key == high))
            }
        };
        has_one.then(|| (0..self.len).find(|&row| ends.contains(&self.column.get(row))))?
    }
}

fn key_of(datum: Datum, ty: &FieldType, purpose: Purpose) -> Option<Key> {
    match (datum, ty) {
        (Datum::Number(number), FieldType::Number(ty)) => purpose.key(*ty, number),
        (Datum::Number(number), FieldType::Bool) => {
            NumberType::U8.key(number).filter(|&key| key <= 1)
        }
        (Datum::Bool(truth), FieldType::Bool) => Some(truth.into()),
        (Datum::Bool(truth), FieldType::Number(ty)) => ty.key(Number::Whole(truth.into())),
        (Datum::Bool(truth), FieldType::Category(labels)) => {
            dtree_model::schema::find_truth(labels, truth).map(|index| index as Key)
        }
        (Datum::Missing, _) => None,
        _ => ty.parse(&datum.to_string()),
    }
}

/// Named columns in memory, for a [`Table`](crate::Table) or for a model to answer.
#[derive(Clone, Debug, Default)]
pub struct Columns(Vec<(String, Values)>);

impl Columns {
    /// No columns yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a column.
    #[must_use]
    pub fn with(mut self, name: impl AsRef<str>, values: impl Into<Values>) -> Self {
        self.0.push((normalized(name.as_ref()), values.into()));
        self
    }

    /// From rows that each have a value for each name.
    pub fn from_rows<'a>(
        names: impl IntoIterator<Item: AsRef<str>>,
        rows: impl IntoIterator<Item: IntoIterator<Item: Into<Datum<'a>>>>,
    ) -> Result<Self> {
        let mut columns: Vec<_> =
            names.into_iter().map(|name| (normalized(name.as_ref()), Vec::new())).collect();
        for (row, values) in rows.into_iter().enumerate() {
            let mut values = values.into_iter();
            let taken = columns
                .iter_mut()
                .zip(&mut values)
                .map(|(column, value)| column.1.push(value.into()))
                .count();
            if taken < columns.len() || values.next().is_some() {
                let why = format!("the row needs a value for each of the {} names", columns.len());
                return Err(Error::new(why).at(Position { line: row + 1, ..Position::default() }));
            }
        }
        let typed =
            |(column, (name, data)): (usize, (String, Vec<Datum>))| match Values::of_data(&data) {
                Ok(values) => Ok((name, values)),
                Err(row) => Err(Error::new("the value is not of the same kind as those above it")
                    .at(position(column, &name, row))),
            };
        columns.into_iter().enumerate().map(typed).collect::<Result<_>>().map(Self)
    }

    /// From a matrix with a row for each example, and a name for each column.
    #[cfg(feature = "ndarray")]
    pub fn from_array<T: Cell>(
        names: impl IntoIterator<Item: AsRef<str>>,
        array: ndarray::ArrayView2<'_, T>,
    ) -> Result<Self> {
        let names = Vec::from_iter(names);
        if names.len() != array.ncols() {
            return Err(Error::new(format!(
                "the array has {} columns, and there are {} names",
                array.ncols(),
                names.len()
            )));
        }
        let add = |all: Self, (name, column): (_, ndarray::ArrayView1<T>)| {
            all.with(
                name,
                column.as_slice().map_or_else(|| T::values(column.iter().map(Some)), T::slice),
            )
        };
        Ok(names.into_iter().zip(array.columns()).fold(Self::new(), add))
    }

    /// Refuses columns of unequal lengths, a repeated name, and a size past the limits.
    pub(crate) fn check(&self) -> Result<()> {
        let (rows, mut names) = (self.rows(), std::collections::HashSet::new());
        for (name, values) in &self.0 {
            if values.len != rows {
                return Err(Error::new(format!(
                    "{} has {} rows, and the first column {rows}",
                    quoted(name),
                    values.len
                )));
            }
            if !names.insert(name) {
                return Err(Error::new(format!("two columns are named {}", quoted(name))));
            }
        }
        match rows <= limits::ROWS && self.0.len() <= limits::COLUMNS {
            true => Ok(()),
            false => Err(Error::limit(format!(
                "the columns are over the limit of {} rows or {} columns",
                limits::ROWS,
                limits::COLUMNS
            ))),
        }
    }
}

fn position(column: usize, name: &str, row: usize) -> Position {
    Position { line: row + 1, column: Some((column + 1, name.into())), ..Position::default() }
}

/// Columns as the origin of a table.
pub(crate) struct Memory {
    columns: Vec<(String, Values)>,
    count: usize,
    /// Each row's first place, once some are deleted.
    places: Option<Vec<u32>>,
}

impl Columns {
    fn rows(&self) -> usize {
        self.0.first().map_or(0, |column| column.1.len)
    }
}

impl Memory {
    pub(crate) fn new(columns: Columns) -> Result<Self> {
        columns.check()?;
        Ok(Self { count: columns.rows(), columns: columns.0, places: None })
    }
}

impl Origin for Memory {
    fn name(&self) -> &str {
        "the data"
    }

    fn headers(&self) -> Vec<&str> {
        self.columns.iter().map(|column| column.0.as_str()).collect()
    }

    fn rows(&self) -> usize {
        self.count
    }

    fn position(&self, column: usize, row: usize) -> Position {
        position(
            column,
            &self.columns[column].0,
            self.places.as_ref().map_or(row, |places| places[row] as usize),
        )
    }

    fn default_target(&self, taken: &[usize]) -> Result<usize> {
        (0..self.columns.len())
            .rfind(|column| !taken.contains(column))
            .ok_or_else(|| Error::new("there is no column to predict"))
    }

    fn present(&self, column: usize, _: Option<&Field>) -> Vec<bool> {
        match &self.columns[column].1.column.missing[..] {
            [] => vec![true; self.count],
            missing => missing.iter().map(|missing| !missing).collect(),
        }
    }

    fn retain(&mut self, keep: &[bool]) {
        let rows: Vec<_> = (0..self.count as u32).filter(|&row| keep[row as usize]).collect();
        for (_, values) in &mut self.columns {
            (values.column, values.len) = (values.column.select(&rows), rows.len());
        }
        let first_place =
            |&row: &u32| self.places.as_ref().map_or(row, |places| places[row as usize]);
        (self.places, self.count) = (Some(rows.iter().map(first_place).collect()), rows.len());
    }

    fn amounts(&self, column: usize) -> Result<Vec<f64>> {
        let values = &self.columns[column].1;
        let FieldType::Number(ty) = values.ty else {
            return Err(self.error(column, 0, "the column must hold numbers".into()));
        };
        Ok((0..self.count)
            .map(|row| values.column.get(row).map_or(f64::NAN, |key| ty.number(key).to_f64()))
            .collect())
    }

    fn texts(&self, column: usize) -> Vec<String> {
        (0..self.count).map(|row| self.columns[column].1.datum(row).to_string()).collect()
    }

    fn labels(&self, column: usize, known: &[String]) -> Vec<String> {
        let values = &self.columns[column].1;
        // Deleted rows may have taken labels with them.
        let keys = match &values.ty {
            FieldType::Category(labels) if self.places.is_none() => {
                (0..labels.len() as Key).collect()
            }
            _ => dtree_model::schema::distinct_keys(
                (0..self.count).filter_map(|row| values.column.get(row)),
            ),
        };
        let mut labels: Vec<_> =
            keys.into_iter().map(|key| values.ty.datum(key).to_string()).collect();
        labels.retain(|label| dtree_model::schema::find_label(known, label).is_none());
        labels.sort_unstable();
        labels
    }

    fn types(
        &mut self,
        roles: &Roles,
        reading: &Reading,
        _: &mut Vec<Diagnostic>,
    ) -> Result<Vec<(usize, TypeChoice)>> {
        let choose = |&column: &usize| {
            let (name, values) = &self.columns[column];
            let numeric = reading
                .types
                .as_ref()
                .filter(|_| values.ty.categories().is_none() && column != roles.target);
            let asked =
                roles.types[column].clone().or(numeric.and_then(|types| types.numeric.clone()));
            let mut choice = asked.unwrap_or_else(|| TypeChoice {
                ty: FieldType::from_name(values.ty.name()).expect("a type has a name"),
                optional: false,
            });
            if let FieldType::Category(labels) = &mut choice.ty {
                labels.extend(self.labels(column, labels));
                match labels.len() {
                    0 => {
                        return Err(Error::new(format!("{} is empty; leave it out", quoted(name))));
                    }
                    1..=limits::LABELS => {}
                    _ => return Err(too_many_labels(&quoted(name))),
                }
            }
            Ok((column, choice))
        };
        roles.features.iter().chain([&roles.target]).map(choose).collect()
    }

    fn convert(&mut self, column: usize, ty: &FieldType, purpose: Purpose) -> Result<Converted> {
        let (name, values) = &self.columns[column];
        if let Some(row) = (purpose == Purpose::Training).then(|| values.first_infinity()).flatten()
        {
            return Err(self.error(
                column,
                row,
                "training needs finite numbers; make it NaN if it is missing".into(),
            ));
        }
        if values.ty == *ty {
            let column =
                std::mem::replace(&mut self.columns[column].1.column, Column::new(ty, &[]));
            return Ok(Converted { column, unseen: Vec::new() });
        }
        let by_label: Vec<_> = (0..values.ty.categories().unwrap_or(0))
            .map(|key| key_of(values.ty.datum(key as Key), ty, purpose))
            .collect();
        let (mut keys, mut unseen) =
            (Vec::with_capacity(self.count), std::collections::BTreeMap::new());
        for row in 0..self.count {
            let own = values.column.get(row);
            let key = own.and_then(|own| {
                by_label
                    .get(own as usize)
                    .copied()
                    .filter(|_| !by_label.is_empty())
                    .unwrap_or_else(|| key_of(values.datum(row), ty, purpose))
            });
            match (own, key, ty) {
                (Some(_), None, FieldType::Category(_)) => {
                    *unseen.entry(values.datum(row).to_string()).or_default() += 1
                }
                (Some(_), None, _) => {
                    return Err(self.error(column, row, misfit(values.datum(row), name, ty)));
                }
                _ => {}
            }
            keys.push(key);
        }
        Ok(Converted { column: Column::new(ty, &keys), unseen: unseen.into_iter().collect() })
    }
}
