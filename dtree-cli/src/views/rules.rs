//! A rule for each leaf, with one condition for each feature on its path.

use std::io::{self, Write};

use dtree_learn::tree::Condition;
use dtree_model::Model;

pub(crate) fn write(model: &Model, depth: usize, out: &mut dyn Write) -> io::Result<()> {
    let (schema, outline) = (model.schema(), model.tree().narrowed_outline(model.schema()));
    // The conditions at each depth of the current path.
    let mut path = Vec::<Vec<&Condition>>::new();
    for branch in outline.iter().filter(|branch| branch.depth <= depth) {
        path.truncate(branch.depth);
        let mut conditions = path.last().cloned().unwrap_or_default();
        if let Some(condition) = &branch.condition {
            match conditions.iter_mut().find(|earlier| earlier.feature == condition.feature) {
                Some(earlier) => *earlier = condition,
                None => conditions.push(condition),
            }
        }
        if branch.is_leaf || branch.depth == depth {
            let test = |condition: &&Condition| match condition.wording(schema).missing {
                Some(true) if conditions.len() > 1 => format!("({})", condition.describe(schema)),
                _ => condition.describe(schema),
            };
            let tests: Vec<_> = conditions.iter().map(test).collect();
            let premise = if tests.is_empty() {
                "always".into()
            } else {
                format!("if {} then", tests.join(" and "))
            };
            writeln!(out, "{premise} {} = {}", schema.target.name, model.conclusion(branch))?;
        }
        path.push(conditions);
    }
    Ok(())
}
