//! A trained model: what it is, and how it is trained, shown, saved and loaded.

mod describe;
mod load;
mod save;
mod train;

use std::fmt;
use std::path::Path;

pub use train::{Training, train, train_with_progress};

use crate::data::read_rows;
use crate::evaluate::Scores;
use crate::schema::{Field, FieldType, Key, Schema};
use crate::sort;
use crate::text::{normalized, quoted, rounded, suggestion};
use crate::tree::{Node, NodeId, Tree};
use crate::{
    Criterion, Datum, Error, Metric, Options, Result, Rows, ScoredOn, Source, Table,
    write_atomically,
};

/// A tree, with the names and types of what it takes and gives. It holds no training rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    schema: Schema,
    tree: Tree,
    facts: Facts,
    /// How the training file was written, which files to predict are assumed to share.
    format: Options,
}

/// How a model was trained.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Facts {
    /// The rows trained on.
    pub rows: usize,
    /// The recipe in words.
    pub recipe: String,
    /// What the nodes' impurity measures.
    pub criterion: Criterion,
    /// The cost per leaf that pruned the tree, or 0 if it was not pruned that way.
    pub alpha: f64,
    /// The budget for its table, if it had one.
    pub max_bytes: Option<usize>,
    /// Its score.
    pub score: Score,
    /// What was left out of the file, and why.
    pub notes: Vec<String>,
}

/// An accuracy or R², and the rows that it was measured on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Score {
    /// Which of the two it is.
    pub metric: Metric,
    /// Its value.
    pub value: f64,
    /// The rows.
    pub scored_on: ScoredOn,
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} on {}", self.metric, rounded(self.value), self.scored_on)
    }
}

impl Score {
    /// Fails if the score is below `min_score`.
    pub fn require(self, min_score: f64) -> Result<()> {
        let Self { metric, value, scored_on } = self;
        if scored_on == ScoredOn::Training {
            let why = "this model was only scored on its training rows; train it again with `min_score` or `validation`";
            return Err(Error::of("min_score", why));
        }
        if value >= min_score {
            return Ok(());
        }
        // All the digits, where the rounded score would seem to pass.
        let shown = Some(rounded(value))
            .filter(|shown| shown.parse().is_ok_and(|shown: f64| shown < min_score));
        let shown = shown.unwrap_or_else(|| value.to_string());
        Err(Error::of(
            "min_score",
            format!("the {metric} is {shown} on {scored_on}, below `min_score = {min_score}`"),
        ))
    }
}

impl Model {
    /// Reads the `file` of the options, and trains on it.
    pub fn train(options: &Options) -> Result<Self> {
        Ok(train(&Table::read(options)?, options)?.model)
    }

    /// Writes the model as JSON. The file is never left half written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        write_atomically(path.as_ref(), &self.to_json())
    }

    /// The names and types of its features and target.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// Its tree.
    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// How it was trained.
    pub fn facts(&self) -> &Facts {
        &self.facts
    }

    /// What a node predicts.
    pub fn answer(&self, node: &Node) -> Datum<'_> {
        self.schema.target.ty.datum(node.answer(&self.schema))
    }

    /// The answer for one row, given as a value for each feature by its header or field name.
    /// A category that training never saw counts as missing, and so does NaN.
    pub fn predict<'a>(
        &self,
        row: impl IntoIterator<Item = (&'a str, Datum<'a>)>,
    ) -> Result<Datum<'_>> {
        Ok(self.answer(self.leaf(row)?))
    }

    /// The share of each of the schema's classes in one row's leaf.
    pub fn predict_proba<'a>(
        &self,
        row: impl IntoIterator<Item = (&'a str, Datum<'a>)>,
    ) -> Result<Vec<f32>> {
        Ok(self.shares(self.leaf(row)?))
    }

    /// The share of each of the schema's classes in a node.
    pub fn shares(&self, node: &Node) -> Vec<f32> {
        let mut shares = vec![0.0; self.schema.classes.len()];
        node.shares().for_each(|(class, share)| shares[class] = share);
        shares
    }

    fn leaf<'a>(&self, row: impl IntoIterator<Item = (&'a str, Datum<'a>)>) -> Result<&Node> {
        let features = &self.schema.features;
        let mut keys = vec![None; features.len()];
        for (place, (name, value)) in row.into_iter().enumerate() {
            let in_order = features.get(place).filter(|field| field.column == name).map(|_| place);
            let feature = in_order
                .or_else(|| features.iter().position(|field| field.is_called(name)))
                .ok_or_else(|| {
                    Error::new(format!(
                        "no feature {}; {}",
                        quoted(name),
                        suggestion(name, features.iter().map(|field| field.name.as_str()))
                    ))
                })?;
            if keys[feature].replace(key_of(&features[feature], value)?).is_some() {
                return Err(Error::new(format!("{} is given twice", quoted(name))));
            }
        }
        if let Some(feature) = keys.iter().position(Option::is_none) {
            return Err(Error::new(format!(
                "no value for `{}`; give `Datum::Missing` if it has none",
                features[feature].name
            )));
        }
        Ok(&self.tree[self.tree.route(|feature| keys[feature].flatten())])
    }

    /// The node that answers for one of some rows, which must have this model's schema.
    #[inline]
    pub fn route(&self, rows: &Rows, row: usize) -> NodeId {
        self.tree.route(|feature| rows.key(row, feature))
    }

    /// Reads a file's rows some thousands at a time, for [`Self::route`]. Columns are matched by
    /// name. The `options` say how the file is written, where that differs from the training file.
    pub fn read_rows(
        &self,
        source: Source,
        options: &Options,
        mut each: impl FnMut(&Rows) -> Result<()>,
    ) -> Result<()> {
        read_rows(source, &self.schema, &options.clone().or(&self.format).check()?, &mut each)
    }

    /// The answer for each row of a file.
    pub fn predict_file(&self, path: impl AsRef<Path>) -> Result<Vec<Datum<'_>>> {
        let mut answers = Vec::new();
        self.read_rows(Source::File(path.as_ref()), &Options::new(), |rows| {
            answers
                .extend((0..rows.len()).map(|row| self.answer(&self.tree[self.route(rows, row)])));
            Ok(())
        })?;
        Ok(answers)
    }

    /// Reads labelled rows to [`score`](Self::score) the model on.
    pub fn read_labelled(&self, source: Source, options: &Options) -> Result<Table> {
        Table::held_out(source, &self.schema, &options.clone().or(&self.format).check()?)
    }

    /// The scores on a table that has this model's schema.
    pub fn score(&self, table: &Table) -> Result<Scores> {
        if table.schema != self.schema {
            return Err(Error::new(
                "the table's columns or types are not the model's; read it with `Model::read_labelled`",
            ));
        }
        Ok(Scores::of_tree(&self.tree, table))
    }

    /// Each tested feature's index with its share of the impurity that the tree removes, largest first.
    pub fn importances(&self) -> Vec<(usize, f64)> {
        let mut decreases = vec![None; self.schema.features.len()];
        for id in self.tree.ids() {
            if let Some(split) = &self.tree[id].split {
                *decreases[split.feature].get_or_insert(0.0) += self.tree.decrease(id);
            }
        }
        let total = decreases.iter().flatten().sum::<f64>().max(f64::MIN_POSITIVE);
        let shares = decreases
            .iter()
            .enumerate()
            .filter_map(|(feature, &decrease)| Some((feature, decrease? / total)));
        sort::by_rank(shares.collect(), |share| sort::rank(-share.1))
    }

    /// The bytes of constant data that `predict` reads with `layout = "table"`.
    pub fn table_bytes(&self) -> usize {
        crate::pack::table_bytes(&self.tree, &self.schema)
    }
}

fn key_of(field: &Field, value: Datum) -> Result<Option<Key>> {
    let key = match (value, &field.ty) {
        (Datum::Missing, _) => return Ok(None),
        (Datum::Number(number), _) if number.to_f64().is_nan() => return Ok(None),
        (Datum::Text(text), FieldType::Category(labels)) => {
            return Ok(labels.binary_search(&normalized(text)).ok().map(|index| index as Key));
        }
        (Datum::Number(number), FieldType::Number(ty)) => ty.key_to_route(number),
        (Datum::Bool(truth), FieldType::Bool) => Some(truth.into()),
        _ => None,
    };
    key.map(Some).ok_or_else(|| {
        Error::new(format!(
            "`{}` is of type `{}`, which cannot hold {}{}",
            field.name,
            field.ty.name(),
            if matches!(value, Datum::Text(_)) { "the text " } else { "" },
            quoted(&value.to_string())
        ))
    })
}
