//! The option `missing` beside an import: numbers that its library took for missing values.

use dtree_model::schema::NumberType;
use dtree_model::text::quoted;
use dtree_model::{Error, Result};

use crate::foreign::{Foreign, Node, Question, Split};

/// Makes every tree route these values as it routes NaN, so that generated code needs no more.
pub(crate) fn route_as_missing(foreign: &mut Foreign, given: &[String]) -> Result<()> {
    let values =
        given.iter().map(|text| number(text, foreign.width)).collect::<Result<Vec<_>>>()?;
    let has_names = |feature: usize| {
        foreign.inputs[feature].labels.as_ref().is_some_and(|labels| !labels.is_empty())
    };
    for nodes in &mut foreign.trees {
        for id in 0..nodes.len() {
            let next = nodes.len();
            // A file may keep nodes that were pruned away, with any feature.
            if let Node::Split(split) = &mut nodes[id]
                && split.feature < foreign.inputs.len()
                && !has_names(split.feature)
                && let Some(detour) = detour(split, &values, next)
            {
                nodes.push(Node::Split(detour));
            }
        }
    }
    Ok(())
}

fn number(text: &str, width: NumberType) -> Result<f64> {
    let rounded = |value: f64| if width == NumberType::F32 { (value as f32).into() } else { value };
    text.trim().parse().map(rounded).ok().filter(|value| value.is_finite()).ok_or_else(|| {
        let why =
            format!("beside `model`, `missing` takes finite numbers, and not {}", quoted(text));
        Error::of("missing", why)
    })
}

/// A test for those values that the split sends the other way than NaN. It becomes that side's child,
/// with the number `id`.
fn detour(split: &mut Split, values: &[f64], id: usize) -> Option<Split> {
    let other_side = 1 - split.missing;
    let mut strays = values.to_vec();
    strays.retain(|&value| split.question.side_of(value) == other_side);
    if strays.is_empty() {
        return None;
    }
    let children = [split.children[split.missing], split.children[other_side]];
    split.children[other_side] = id;
    Some(Split { feature: split.feature, question: Question::Among(strays), missing: 1, children })
}
