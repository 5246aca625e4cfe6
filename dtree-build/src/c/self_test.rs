//! A function that checks `predict` on the board.

use dtree_model::Model;
use dtree_model::lower::made_up_rows;

use super::names::Names;
use super::template::{fill, indented};

pub(super) fn function(names: &Names, model: &Model) -> String {
    let (rows, mut lines) = (made_up_rows(model.estimator(), names.schema), Vec::new());
    for (index, (keys, answer)) in rows.iter().enumerate() {
        let is_new = |&feature: &usize| {
            index.checked_sub(1).map_or(feature == 0 || model.tests(feature), |last| {
                rows[last].0[feature] != keys[feature]
            })
        };
        for feature in (0..keys.len()).filter(is_new) {
            let (field, key) = (format!("row.{}", names.fields[feature]), keys[feature]);
            let missing = names.enums[feature].as_ref().and_then(|named| named.missing.clone());
            let nan = names.schema.features[feature]
                .is_float()
                .then(|| "$_to_float_(0x7fc00000u)".into());
            lines.extend(
                names
                    .is_wrapped(feature)
                    .then(|| format!("{field}.is_present = {};", key.is_some())),
            );
            let value = key.map(|key| names.value(feature, key)).or(missing).or(nan);
            lines.extend(value.map(|value| format!("{} = {value};", names.read(feature, &field))));
        }
        // A literal may be more precise than its type, unless it is cast.
        let cast =
            if names.classes().is_none() { format!("({})", names.output()) } else { String::new() };
        lines.push(format!("wrong += predict(&row) != {cast}{};", names.answer(*answer)));
    }
    fill!("self_test", output = names.output(), rows = rows.len(), lines = indented(1, lines))
}
