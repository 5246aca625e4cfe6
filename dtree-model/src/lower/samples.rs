//! Rows for a self-test. They lie at the model's thresholds, and say nothing of the training data.

use xxhash_rust::xxh64::xxh64;

use crate::estimator::Estimator;
use crate::schema::{FieldType, Key, Number, Schema};
use crate::tree::{NodeId, Test};

const ROWS: usize = 8;
/// Each row is the one before, changed along a path of at most so many tests.
const MOST_TESTS: usize = 16;

/// Each row's keys, with the key of its answer.
pub fn made_up_rows(estimator: &Estimator, schema: &Schema) -> Vec<(Vec<Option<Key>>, Key)> {
    let zero = |ty: &FieldType| {
        if let FieldType::Number(ty) = ty { ty.key(Number::Whole(0)) } else { Some(0) }
    };
    let mut keys: Vec<_> = schema.features.iter().map(|field| zero(&field.ty)).collect();
    let row = |row: usize| {
        let (tree, mut id) = (&estimator.trees[row % estimator.trees.len()], NodeId::ROOT);
        for step in 0..MOST_TESTS {
            let Some(split) = &tree[id].split else { break };
            let (field, luck) =
                (&schema.features[split.feature], xxh64(&[row as u8, step as u8], 0));
            keys[split.feature] = match (&split.test, &field.ty) {
                _ if field.optional && luck >> 61 == 0 => None,
                (&Test::AtMost(key), FieldType::Number(ty)) => {
                    ty.parse(&ty.number(key.saturating_add(luck % 2)).to_string()).or(Some(key))
                }
                (_, ty) => ty.categories().map(|count| luck % count as Key).or(keys[split.feature]),
            };
            let Some(branch) = split.branch(keys[split.feature]) else { break };
            id = split.child(branch);
        }
        (keys.clone(), estimator.answer(schema, |feature| keys[feature]))
    };
    (0..ROWS).map(row).collect()
}
