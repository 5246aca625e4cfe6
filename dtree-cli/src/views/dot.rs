//! The tree in Graphviz's language.

use dtree_learn::Model;
use dtree_learn::text::rounded;

use super::palette::Palette;

/// Graphviz reads backslash escapes and HTML entities even inside quotes.
fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}

pub(crate) fn draw(model: &Model, depth: usize) -> String {
    let (schema, palette) = (model.schema(), Palette::of(model));
    let mut dot = String::from(
        "digraph tree {\n  node [shape=box, style=\"rounded,filled\", fillcolor=white, fontname=sans];\n  edge [fontname=sans];\n",
    );
    for (index, branch) in
        model.tree().outline(schema).iter().enumerate().filter(|(_, branch)| branch.depth <= depth)
    {
        let node = &model.tree()[branch.node];
        dot += &match &node.split {
            Some(split) if !branch.is_leaf && branch.depth < depth => {
                format!(
                    "  n{index} [label=\"{}\\n{} rows\"];\n",
                    schema.features[split.feature].name,
                    rounded(node.weight)
                )
            }
            _ => {
                let support =
                    if branch.is_fallback { "no rows".into() } else { model.support(node) };
                let (verdict, more) =
                    (escaped(&model.verdict(node)), if branch.is_leaf { "" } else { "\\n…" });
                format!(
                    "  n{index} [label=\"{verdict}\\n{support}{more}\", fillcolor=\"{}\"];\n",
                    palette.colour(node).tint()
                )
            }
        };
        if let (Some(parent), Some(condition)) = (branch.parent, &branch.condition) {
            dot += &format!(
                "  n{parent} -> n{index} [label=\" {}\"];\n",
                escaped(&condition.wording(schema))
            );
        }
    }
    dot + "}\n"
}
