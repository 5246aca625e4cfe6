//! The tree in Graphviz's language.

use dtree_model::Model;

use super::palette::Palette;

/// Graphviz reads backslash escapes and HTML entities even inside quotes.
fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}

/// Graphviz fails on a string of over 16 KB, and on a very wide edge.
fn label(text: &str) -> String {
    const MOST_LINES: usize = 12;
    super::svg::wrapped(text, 400.0, MOST_LINES)
        .iter()
        .map(|line| escaped(line))
        .collect::<Vec<_>>()
        .join("\\n")
}

pub(crate) fn draw(model: &Model, depth: usize) -> String {
    let (schema, palette) = (model.schema(), Palette::of(model));
    let mut dot = String::from(
        "digraph tree {\n  node [shape=box, style=\"rounded,filled\", fillcolor=white, fontname=sans];\n  edge [fontname=sans];\n",
    );
    for (index, branch) in model
        .tree()
        .narrowed_outline(schema)
        .iter()
        .enumerate()
        .filter(|(_, branch)| branch.depth <= depth)
    {
        let (title, detail, fill) = match &model.tree()[branch.node].split {
            Some(split) if !branch.is_leaf && branch.depth < depth => (
                schema.features[split.feature].name.clone(),
                super::inner_detail(model, branch),
                "white".into(),
            ),
            _ => (
                model.verdict(branch.node),
                super::end_detail(model, branch),
                palette.fill(branch.node).to_string(),
            ),
        };
        dot += &format!(
            "  n{index} [label=\"{}\\n{}\", fillcolor=\"{fill}\"];\n",
            label(&title),
            label(&detail)
        );
        if let (Some(parent), Some(condition)) = (branch.parent, &branch.condition) {
            let wording = condition.wording(schema);
            let text = label(&format!("{} {}", wording.relation, wording.values));
            dot += &format!("  n{parent} -> n{index} [label=\" {text}{}\"];\n", wording.ending());
        }
    }
    dot + "}\n"
}
