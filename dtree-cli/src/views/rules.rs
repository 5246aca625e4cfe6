//! A rule for each leaf, with one condition for each feature on its path.

use std::io::{self, Write};

use dtree_learn::Model;
use dtree_learn::tree::Condition;

pub(crate) fn write(model: &Model, depth: usize, out: &mut dyn Write) -> io::Result<()> {
    let schema = model.schema();
    // The merged conditions at each depth of the current path.
    let mut path = Vec::<Vec<Condition>>::new();
    for branch in model.tree().outline(schema).into_iter().filter(|branch| branch.depth <= depth) {
        path.truncate(branch.depth);
        let mut conditions = path.last().cloned().unwrap_or_default();
        if let Some(condition) = branch.condition {
            match conditions.iter_mut().find(|earlier| earlier.feature == condition.feature) {
                Some(earlier) => earlier.narrow(&condition),
                None => conditions.push(condition),
            }
        }
        if branch.is_leaf || branch.depth == depth {
            let bracketed = |text: String| {
                if conditions.len() > 1 && text.ends_with(" or missing") {
                    format!("({text})")
                } else {
                    text
                }
            };
            let tests: Vec<_> =
                conditions.iter().map(|condition| bracketed(condition.describe(schema))).collect();
            let premise = if tests.is_empty() {
                "always".into()
            } else {
                format!("if {} then", tests.join(" and "))
            };
            let node = &model.tree()[branch.node];
            let support = if branch.is_fallback { "no rows".into() } else { model.support(node) };
            writeln!(
                out,
                "{premise} {} = {} ({support})",
                schema.target.name,
                model.verdict(node)
            )?;
        }
        path.push(conditions);
    }
    Ok(())
}
