//! An ensemble in the least flash, as `dtree_runtime::ensemble::Compact` describes it.

mod tally;
mod values;

use std::collections::HashMap;

use dtree_runtime::ensemble::{Tally, Worth};
use dtree_runtime::table::Table;

use super::branches::{self, Expression};
use super::graph::Graph;
use super::packed::bits::Bits;
use super::packed::{Packed, Packer};
use super::{
    Footprint, Layout, MOST_ENSEMBLE_BYTES, MOST_LEAVES_IN_BRANCHES, answer_bytes, flash, too_large,
};
use crate::estimator::{Ensemble, Estimator};
use crate::schema::Schema;
use crate::{Error, Result, message};
use values::Values;

/// What a runtime's `Compact` is made of.
pub struct Compact {
    /// The trees and their leaves; or with `branches`, only the leaves.
    pub packed: Packed,
    /// By tree, in that layout: the functions that give the position of a row's leaf.
    pub branches: Vec<Vec<Expression>>,
    /// The bits of a leaf that name its score.
    pub score_bits: u32,
    /// What the leaves' numbers are worth.
    pub worth: Worth,
    /// How to find a class without floats, if that can be done.
    pub tally: Option<Tally>,
    /// The bytes of constant data that `predict` reads.
    pub table_bytes: usize,
}

/// All but the trees.
struct Parts {
    values: Values,
    tally: Option<Tally>,
    shared: Bits,
}

impl Parts {
    fn of(estimator: &Estimator, ensemble: &Ensemble, schema: &Schema) -> Self {
        let mut values = Values::of(&estimator.trees, ensemble);
        let (head, mut shared) =
            (ensemble.head(estimator.threshold()), std::mem::take(&mut values.shared));
        let tally = schema
            .classes
            .first()
            .and_then(|_| tally::of(&head, estimator.trees.len(), &values, &mut shared));
        Self { values, tally, shared }
    }

    fn graphs(
        &self,
        estimator: &Estimator,
        schema: &Schema,
        mut number: impl FnMut(usize) -> usize,
    ) -> Vec<Graph> {
        let each =
            estimator.trees.iter().zip(&self.values.answers).map(|(tree, answers)| {
                let numbers =
                    Vec::from_iter(tree.nodes.iter().zip(answers).map(|(node, &answer)| {
                        if node.split.is_none() { number(answer) } else { 0 }
                    }));
                Graph::new(tree, schema, &vec![0.0; numbers.len()], |id| numbers[id.0])
            });
        each.collect()
    }

    fn table_bytes(&self, packer: &Packer, schema: &Schema) -> usize {
        Bits::padded_len(packer.bits + self.shared.len())
            + schema.classes.len() * answer_bytes(schema)
    }
}

impl Compact {
    /// The ensemble of an estimator.
    pub fn of(
        estimator: &Estimator,
        ensemble: &Ensemble,
        schema: &Schema,
        layout: Option<Layout>,
    ) -> Result<Self> {
        let parts = Parts::of(estimator, ensemble, schema);
        let graphs = parts.graphs(estimator, schema, |answer| answer);
        let packer = Packer::new(&graphs, &parts.values.leaves, schema, true);
        let table_bytes = parts.table_bytes(&packer, schema);
        if table_bytes > MOST_ENSEMBLE_BYTES {
            return Err(too_large(estimator, Some(table_bytes)));
        }
        let (shared_at, packed, branches) = if layout != Some(Layout::Branches) {
            (packer.bits as u32, packer.pack(&parts.shared), Vec::new())
        } else if estimator.leaves() > MOST_LEAVES_IN_BRANCHES {
            let over = format!(
                "the model has more than the limit of {MOST_LEAVES_IN_BRANCHES} leaves for branches; use "
            );
            return Err(Error::limit(message!(over, layout = Layout::Table)).blame("layout"));
        } else {
            let (mut bits, mut places) = (Bits::default(), HashMap::new());
            let graphs = parts.graphs(estimator, schema, |answer| {
                *places.entry(answer).or_insert_with(|| {
                    let place = bits.len() as usize;
                    parts.values.leaves.write(answer, &mut bits);
                    place
                })
            });
            let shared_at = bits.len() as u32;
            bits.append(&parts.shared);
            let packed = Packed {
                bytes: bits.into_bytes(),
                layout: Table::of(parts.values.leaves.kind()),
                runs: Vec::new(),
            };
            (shared_at, packed, graphs.iter().map(branches::bodies).collect())
        };
        let worth = match parts.values.worth {
            Worth::Narrow(at) => Worth::Narrow(shared_at + at),
            Worth::Wide(at) => Worth::Wide(shared_at + at),
            worth => worth,
        };
        let tally =
            parts.tally.map(|tally| Tally { starts_at: shared_at + tally.starts_at, ..tally });
        Ok(Self {
            packed,
            branches,
            score_bits: parts.values.score_bits,
            worth,
            tally,
            table_bytes,
        })
    }

    pub(super) fn footprint(
        estimator: &Estimator,
        ensemble: &Ensemble,
        schema: &Schema,
    ) -> Footprint {
        let parts = Parts::of(estimator, ensemble, schema);
        let graphs = parts.graphs(estimator, schema, |answer| answer);
        let packer = Packer::new(&graphs, &parts.values.leaves, schema, true);
        let table_bytes = parts.table_bytes(&packer, schema);
        let sum = flash::of_sum(
            &ensemble.head(estimator.threshold()),
            schema,
            parts.values.worth,
            parts.tally.is_some(),
        );
        Footprint {
            table_bytes,
            as_table: table_bytes + flash::of_walker(&packer, schema) + sum,
            as_branches: None,
        }
    }
}
