//! Estimates the code of `predict` on a Cortex-M0, optimised for size. The constants are fitted to
//! what `peers/run bench --parts flash-estimates` measures.

use dtree_runtime::ensemble::{Head, Link, Worth};
use dtree_runtime::table::WINDOW_BITS;

use super::graph::{Action, Graph};
use super::packed::Packer;
use crate::schema::{Field, FieldType, Schema};

/// What a model's `predict` takes on a microcontroller, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Footprint {
    /// The constant data that it reads as a table, at most.
    pub table_bytes: usize,
    /// About how much flash the whole function takes on a Cortex-M0, with that table.
    pub as_table: usize,
    /// The same for a single tree in branches.
    pub as_branches: Option<usize>,
}

impl Footprint {
    /// The flash of the smaller layout.
    pub fn least(self) -> usize {
        self.as_branches.map_or(self.as_table, |branches| branches.min(self.as_table))
    }
}

fn words(field: &Field) -> usize {
    if let FieldType::Number(ty) = field.ty { ty.bytes().div_ceil(4) } else { 1 }
}

pub(super) fn of_walker(packer: &Packer, schema: &Schema) -> usize {
    let key = |field: &Field| {
        words(field) * if field.is_float() { 36 } else { 12 } + 12 * usize::from(field.optional)
    };
    let keys: usize =
        packer.runs().iter().map(|run| key(&schema.features[run.features.start])).sum();
    let table = &packer.layout;
    let reads = table.operand_bits.div_ceil(WINDOW_BITS) + u32::from(table.index_bits.is_some());
    140 + keys + 16 * reads as usize + 44 * table.kind_bits as usize
}

/// What adds up an ensemble's leaves and finds the answer, with any floating-point routines.
pub(super) fn of_sum(head: &Head, schema: &Schema, worth: Worth, is_tallied: bool) -> usize {
    let shares = if matches!(worth, Worth::Share(_)) { 250 } else { 0 };
    let is_linked =
        head.link != Link::Identity && (schema.classes.is_empty() || head.threshold.is_some());
    shares
        + match (is_tallied, worth) {
            (true, Worth::Whole { .. }) => 150,
            (true, _) => 250,
            _ if is_linked => 6_500,
            _ if head.divisor_and_factor.is_some() => 4_900,
            _ => 3_400,
        }
}

pub(super) fn of_branches(graph: &Graph, schema: &Schema) -> usize {
    let mut sizes = Vec::<usize>::new();
    for decision in &graph.decisions {
        let own = match &decision.action {
            Action::Answer(_) => {
                if schema.classes.is_empty() {
                    8 * words(&schema.target)
                } else {
                    1
                }
            }
            Action::Threshold { feature, .. } => {
                let field = &schema.features[*feature];
                words(field) * if field.is_float() { 19 } else { 9 }
                    + 4 * usize::from(field.optional)
            }
            Action::Cases { arms, .. } => 12 * arms.len(),
        };
        sizes.push(decision.action.next().into_iter().fold(own, |sum, next| sum + sizes[next]));
    }
    12 + sizes[graph.root]
}
