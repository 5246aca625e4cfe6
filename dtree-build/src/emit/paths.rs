//! `explain` and `predict_proba`. Both start from the branch at which a row ends, which `predict`
//! does not know, as it merges branches with equal answers.

use std::collections::HashMap;

use dtree_learn::pack::Logic;
use dtree_learn::tree::Branch;
use dtree_learn::{Layout, Model};

use super::Function;
use super::names::Names;
use super::writer::{Writer, code};

/// A larger tree finds the branch by table, so that rustc does not get all its tests twice.
const LEAVES_TO_REPEAT: usize = 256;

fn words(words: impl IntoIterator<Item = usize>) -> Vec<u8> {
    let mut bytes = Vec::new();
    words.into_iter().for_each(|word| bytes.extend_from_slice(&(word as u32).to_le_bytes()));
    bytes
}

pub(super) fn write(out: &mut Writer, names: &Names, model: &Model, layout: Layout) {
    let (tree, outline) = (model.tree(), model.tree().outline(model.schema()));
    if !model.schema().classes.is_empty() {
        shares(out, names, model, &outline);
    }
    explain(out, names, &outline);
    let mut ends = vec![0; tree.nodes().len()];
    outline
        .iter()
        .enumerate()
        .filter(|(_, branch)| branch.is_leaf)
        .for_each(|(index, branch)| ends[branch.node.0] = index);
    let logic = Logic::new(tree, model.schema(), |node| ends[node.0]);
    code!(out, "/// The branch at which a row ends, counted in preorder.");
    let function =
        Function { name: "branch", prefix: "", output: "usize", logic: &logic, answers: None };
    function.write(
        out,
        names,
        if tree.leaves() > LEAVES_TO_REPEAT { Layout::Table } else { layout },
    );
}

fn shares(out: &mut Writer, names: &Names, model: &Model, outline: &[Branch]) {
    let (mut starts, mut entries) = (vec![0], Vec::new());
    for branch in outline {
        let shares = model.tree()[branch.node].shares().filter(|_| branch.is_leaf);
        entries.extend(shares.flat_map(|(class, share)| [class, share.to_bits() as usize]));
        starts.push(entries.len() / 2);
    }
    let (classes, output) = (&model.schema().classes, names.type_of(names.target()));
    code!(out, "/// The answers that training saw, in the order of [`predict_proba`].");
    let open = format!("pub const CLASSES: [{output}; {}] = ", classes.len());
    match names.enum_of(names.target()) {
        Some(_) => code!(out, "{open}{output}::ALL;"),
        None => out.list(
            &(open + "["),
            classes.iter().map(|&key| names.value(names.target(), key)),
            "];",
        ),
    }
    code!(
        out,
        "
        /// The share of each of the [`CLASSES`] among the training rows in this row's leaf.
        #[must_use]
        #[inline]
        pub const fn predict_proba(features: &Features) -> [f32; {}] {{
            static SHARES: rt::shares::Shares = rt::shares::Shares {{",
        classes.len()
    );
    out.bytes("starts", &words(starts));
    out.bytes("entries", &words(entries));
    code!(out, "}};\nSHARES.of(branch(features))\n}}\n");
}

fn explain(out: &mut Writer, names: &Names, outline: &[Branch]) {
    let mut ends: Vec<_> = (1..=outline.len()).collect();
    for (index, branch) in outline.iter().enumerate().rev() {
        branch.parent.into_iter().for_each(|parent| ends[parent] = ends[parent].max(ends[index]));
    }
    let (mut features, mut numbers) = (Vec::new(), HashMap::new());
    let (mut wordings, mut places, mut length) = (Vec::new(), HashMap::new(), 0);
    let record = |(branch, end): (&Branch, usize)| {
        let Some(condition) = &branch.condition else { return [end, 0, 0, 0] };
        let feature = *numbers.entry(condition.feature).or_insert_with(|| {
            features.push(format!("{:?}", names.field(condition.feature).name));
            features.len() - 1
        });
        let (from, to) =
            *places.entry(condition.wording(names.schema)).or_insert_with_key(|wording| {
                wordings.push(wording.clone());
                length += wording.len();
                (length - wording.len(), length)
            });
        [end, feature, from, to]
    };
    let branches = words(outline.iter().zip(ends).flat_map(record));
    code!(
        out,
        "/// The tests on this row's path, from the root down.
        #[must_use]
        #[inline]
        pub const fn explain(features: &Features) -> rt::Explanation {{
            static PATHS: rt::Paths = rt::Paths {{"
    );
    out.list("features: &[", features, "],");
    out.string("wording", &wordings);
    out.bytes("branches", &branches);
    code!(out, "}};\nPATHS.to(branch(features))\n}}\n");
}
