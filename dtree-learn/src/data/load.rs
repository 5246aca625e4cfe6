//! The steps from a training file to a table.

use super::convert::{Purpose, convert};
use super::roles::{self, Roles};
use super::words::Words;
use super::{Rows, Table, exclude, suspects, target, typing, weights};
use crate::options::{Settings, TypeChoice};
use crate::read::{Mode, Request, Sheet, Source, read};
use crate::schema::{Field, FieldType, NumberType, Schema};
use crate::text::quoted;
use crate::{Error, Result, Task, limits};

/// A sheet on its way to being a table.
struct Loader<'a> {
    settings: &'a Settings,
    sheet: Sheet,
    words: Vec<Words>,
    roles: Roles,
}

pub(super) fn load(source: Source, settings: &Settings) -> Result<Table> {
    let sheet = read(source, Request { settings, mode: &|_| Mode::Mixed, batches: None })?;
    if sheet.rows() == 0 {
        return Err(Error::new(format!("{} has a header but no rows", sheet.file)));
    }
    let words = words_of(&sheet, settings);
    let roles = roles::assign(&sheet, &words, settings)?;
    let mut loader = Loader { settings, sheet, words, roles };
    let (keep, unlabelled) = loader.drop_rows()?;
    suspects::second_header(&loader.sheet, &loader.words, settings)?;
    suspects::totals_row(&loader.sheet, &loader.words)?;
    let types = loader.types()?;
    loader.reread_text(source, &keep, &types)?;
    loader.table(types, unlabelled)
}

fn words_of(sheet: &Sheet, settings: &Settings) -> Vec<Words> {
    sheet.columns.iter().map(|cells| Words::of(cells, sheet.rows(), settings)).collect()
}

impl Loader<'_> {
    /// Deletes the rows without a target or with weight 0, and counts the former.
    fn drop_rows(&mut self) -> Result<(Vec<bool>, usize)> {
        let target = self.roles.target;
        let mut keep = target::labelled(&self.sheet, target, &self.words[target]);
        let unlabelled = keep.iter().filter(|&&kept| !kept).count();
        if let Some(column) = self.roles.weight {
            weights::drop_weightless(&self.sheet, column, &self.words[column], &mut keep)
                .map_err(|error| error.blame("weight"))?;
        }
        if !keep.contains(&true) {
            let weighed = if self.roles.weight.is_some() { " and a weight above 0" } else { "" };
            let name = quoted(&self.sheet.columns[target].name);
            return Err(Error::new(format!(
                "no row of {} has a value for the target {name}{weighed}",
                self.sheet.file
            )));
        }
        if keep.contains(&false) {
            self.sheet.retain(&keep);
            self.words = words_of(&self.sheet, self.settings);
        }
        Ok((keep, unlabelled))
    }

    /// The type of each feature that holds anything, and last of the target.
    fn types(&mut self) -> Result<Vec<(usize, TypeChoice)>> {
        let mut types = Vec::new();
        for &column in self.roles.features.iter().chain([&self.roles.target]) {
            let numeric = self.settings.types.as_ref().and_then(|types| types.numeric.clone());
            // Numbers with leading zeros pass for codes, unless a numeric type is asked for.
            let is_padded = self.sheet.columns[column].form.padded
                && self.words[column].strays().next().is_none();
            let choice = match &self.roles.types[column] {
                Some(choice) => Some(choice.clone()),
                None => typing::infer(&self.sheet, column, &self.words[column])?.map(|ty| {
                    match (ty, numeric) {
                        (ty, Some(choice))
                            if column != self.roles.target
                                && (ty.categories().is_none() || is_padded) =>
                        {
                            choice
                        }
                        (ty, _) => TypeChoice { ty, optional: false },
                    }
                }),
            };
            let cells = &self.sheet.columns[column];
            match choice {
                Some(choice) => types.push((column, choice)),
                None if cells.unnamed => {}
                None => self
                    .sheet
                    .notes
                    .push(format!("{} was left out: it is empty", quoted(&cells.name))),
            }
        }
        let numeric = types
            .iter()
            .filter(|(_, choice)| choice.ty.categories().is_none())
            .map(|(column, _)| *column);
        suspects::decimal_marks(
            &self.sheet,
            &numeric.chain(self.roles.weight).collect::<Vec<_>>(),
            self.settings,
        )?;
        Ok(types)
    }

    /// Numbers were kept without their text, so a text column that has some is read again.
    fn reread_text(
        &mut self,
        source: Source,
        keep: &[bool],
        types: &[(usize, TypeChoice)],
    ) -> Result<()> {
        let is_text = |(column, choice): &(usize, TypeChoice)| {
            (matches!(choice.ty, FieldType::Category(_)) && self.words[*column].numbers > 0)
                .then_some(*column)
        };
        let columns: Vec<_> = types.iter().filter_map(is_text).collect();
        let Some(&first) = columns.first() else { return Ok(()) };
        let names: std::collections::HashSet<_> =
            columns.iter().map(|&column| self.sheet.columns[column].name.clone()).collect();
        let mode = |name: &str| if names.contains(name) { Mode::Words } else { Mode::Skip };
        let is_pipe = matches!(source, Source::File(path) if !path.is_file());
        let again = (!is_pipe)
            .then(|| read(source, Request { settings: self.settings, mode: &mode, batches: None }))
            .transpose()?;
        let Some(mut again) = again
            .filter(|again| (again.rows(), again.columns.len()) == (keep.len(), self.words.len()))
        else {
            let (file, name) = (&self.sheet.file, quoted(&self.sheet.columns[first].name));
            return Err(Error::new(format!(
                "{file} must be read twice for its column {name}, but is a pipe or has changed; train from a copy"
            )));
        };
        again.retain(keep);
        for column in columns {
            std::mem::swap(&mut self.sheet.columns[column], &mut again.columns[column]);
            self.words[column] =
                Words::of(&self.sheet.columns[column], self.sheet.rows(), self.settings);
        }
        Ok(())
    }

    fn field(&self, column: usize, TypeChoice { mut ty, optional }: TypeChoice) -> Result<Field> {
        let (header, words) = (&self.sheet.columns[column].name, &self.words[column]);
        if let FieldType::Category(labels) = &mut ty {
            *labels = words.sorted_labels();
            if labels.is_empty() || labels.len() > limits::LABELS || words.unlisted > 0 {
                let why = format!(
                    "a category needs from 1 to {} different values, which {} does not have; leave it out, or choose another `target`",
                    limits::LABELS,
                    quoted(header)
                );
                return Err(Error::new(why));
            }
            if self.roles.types[column].is_none() {
                suspects::misspelled(&self.sheet, column, words)?;
                suspects::cut_short(&self.sheet, column, words)?;
            }
        }
        Ok(Field { name: self.roles.names[column].clone(), column: header.clone(), ty, optional })
    }

    /// Whether the column stays a feature. If not, a note says why.
    fn admits(&mut self, column: usize, ty: &FieldType, is_only_feature: bool) -> bool {
        let cells = &self.sheet.columns[column];
        let asked_for = self.settings.features.is_some() || self.roles.types[column].is_some();
        let reason = (!asked_for)
            .then(|| exclude::reason(cells, &self.words[column], ty, is_only_feature))
            .flatten();
        let note =
            reason.map(|reason| format!("{} was left out: it holds {reason}", quoted(&cells.name)));
        self.sheet.notes.extend(note.clone());
        note.is_none()
    }

    fn table(mut self, mut types: Vec<(usize, TypeChoice)>, unlabelled: usize) -> Result<Table> {
        for (column, words) in self.words.iter().enumerate() {
            suspects::swallowed_rows(&self.sheet, column, words)?;
        }
        let (at, choice) = types.pop().expect("a row has a target, so the target has a type");
        let (mut features, mut columns) = (Vec::new(), Vec::new());
        for (column, choice) in &types {
            if self.admits(*column, &choice.ty, types.len() == 1) {
                if self.settings.features.is_none()
                    && types.len() > 1
                    && exclude::seems_to_count(&self.sheet.columns[*column])
                {
                    let name = quoted(&self.sheet.columns[*column].name);
                    self.sheet.remarks.push(format!("{name} rises from row to row; if it is a counter or a clock, leave it out with `ignore`"));
                }
                let mut field = self.field(*column, choice.clone())?;
                let keys = convert(
                    &mut self.sheet,
                    *column,
                    &self.words[*column],
                    &field.ty,
                    Purpose::Training,
                )?;
                field.optional |= !keys.missing.is_empty();
                features.push(field);
                columns.push(keys);
            }
        }
        if features.is_empty() {
            let notes: String = self.sheet.notes.iter().map(|note| format!("; {note}")).collect();
            let fix = if self.words.len() == 1 {
                "if it has several columns, set `delimiter`"
            } else {
                "name some with `features`"
            };
            return Err(Error::new(format!(
                "{} has no column to learn from besides the target{notes}; {fix}",
                self.sheet.file
            )));
        }
        let cells = &self.sheet.columns[at];
        if self.settings.target.is_none()
            && let Some(reason) = exclude::reason(cells, &self.words[at], &choice.ty, true)
        {
            let (file, name) = (&self.sheet.file, quoted(&cells.name));
            return Err(Error::new(format!(
                "the last column of {file}, {name}, holds {reason}; name the column to predict with `target`"
            )));
        }
        let task = target::task(&self.sheet, at, &choice.ty, self.settings)?;
        let mut target = self.field(at, TypeChoice { optional: false, ..choice })?;
        let (mut classes, rows) = (Vec::new(), self.sheet.rows());
        let targets = if task == Task::Classification {
            let keys =
                convert(&mut self.sheet, at, &self.words[at], &target.ty, Purpose::Training)?;
            target::classes(&keys, rows, &target, &mut classes)?
        } else {
            self.mean_type(&mut target)?;
            target::values(&mut self.sheet, at, &self.words[at])?
        };
        let row_weights =
            self.roles.weight.map(|column| weights::of_rows(&self.sheet.columns[column]));
        let weights =
            weights::combine(row_weights.clone(), self.settings.class_weight.as_ref(), &targets)?;
        let schema = Schema { features, target, classes };
        Ok(Table {
            schema,
            rows: Rows { columns, count: rows, oddities: Default::default() },
            targets,
            weights,
            row_weights,
            unlabelled,
            notes: self.sheet.notes,
            remarks: self.sheet.remarks,
        })
    }

    /// A mean of whole numbers is an `f64`.
    fn mean_type(&self, target: &mut Field) -> Result<()> {
        let cells = &self.sheet.columns[self.roles.target];
        let fits = |ty: NumberType| {
            ty.is_float() && cells.each_number().all(|(_, number)| ty.key(number).is_some())
        };
        match &target.ty {
            FieldType::Number(ty) if fits(*ty) => {}
            _ if self.roles.types[self.roles.target].is_none() => {
                target.ty = FieldType::Number(NumberType::F64)
            }
            _ => {
                return Err(Error::of(
                    "types",
                    format!(
                        "a regression predicts means, so {} needs a float type that holds its values",
                        quoted(&target.column)
                    ),
                ));
            }
        }
        Ok(())
    }
}
