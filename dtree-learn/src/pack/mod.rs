//! The tree as generated code has it. This lives with the learner because `max_bytes` must know
//! the exact size of a table.

mod logic;
mod table;

pub use logic::{Arm, Decision, Form, Logic};
pub use table::Packed;

use crate::schema::Schema;
use crate::tree::Tree;

/// The bytes of constant data that `predict` reads with `layout = "table"`.
pub fn table_bytes(tree: &Tree, schema: &Schema) -> usize {
    let (logic, answers) = Logic::of_answers(tree, schema);
    let answer_bytes = match (&schema.target.ty, schema.target.ty.categories()) {
        (crate::schema::FieldType::Number(ty), _) => ty.bytes(),
        (_, Some(257..)) => 2,
        _ => 1,
    };
    Packed::of(&logic, schema).map_or(0, |packed| packed.bytes.len() + answers.len() * answer_bytes)
}

/// A table's fields have at most 25 bits, and a multiway split's fallback may double its leaves.
pub const MOST_LEAVES: usize = 500_000;
