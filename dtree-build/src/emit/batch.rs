//! `predict_batch`: a kernel where the training rows say that it beats a loop over `predict`.

use dtree_learn::Layout;
use dtree_learn::schema::FieldType;

use super::lanes::{Lanes, Slot};
use super::names::Names;
use super::table::integer_key;
use super::writer::{Writer, code};
use super::{Function, branches};

/// A row's keys take no more, so that a block of rows fits the stack and the first cache.
const MOST_KEY_BYTES: usize = 512;
const LATER_LEVELS: usize = 2;
/// A kernel's costs for a row, in the tests of `branches::costs`.
const ROW_COST: f64 = 4.0;
const SLOT_COST: f64 = 0.3;
const LEVEL_COST: f64 = 1.0;
const RESUME_COST: f64 = 2.0;

/// The levels to walk before the first rows are dropped, and the cost of all rows then.
fn schedule(lanes: &Lanes) -> (usize, f64) {
    let cost = |first: usize| {
        let of_depth = |depth: usize| {
            let rounds = depth.saturating_sub(first).div_ceil(LATER_LEVELS) as f64;
            ROW_COST
                + SLOT_COST * lanes.slots.len() as f64
                + LEVEL_COST * first as f64
                + rounds * (RESUME_COST + LEVEL_COST * LATER_LEVELS as f64)
        };
        (
            first,
            lanes
                .depths
                .iter()
                .enumerate()
                .map(|(depth, weight)| weight * of_depth(depth))
                .sum::<f64>(),
        )
    };
    (1..lanes.depths.len().min(64))
        .map(cost)
        .min_by(|a, b| a.1.total_cmp(&b.1))
        .unwrap_or((0, f64::INFINITY))
}

fn slot_key(names: &Names, Slot { feature, word }: Slot, bits: u64) -> String {
    let field = names.field(feature);
    let subject = format!("row.{}", field.name);
    let widened = |key: String, bytes: usize| {
        if bytes as u64 * 8 < bits { format!("u{bits}::from({key})") } else { key }
    };
    match field.ty {
        FieldType::Number(ty) if ty.is_float() => {
            let value = if field.optional {
                format!("{subject}.unwrap_or({}::NAN)", ty.name())
            } else {
                subject
            };
            widened(format!("rt::key::{}({value})", ty.name()), ty.bytes())
        }
        FieldType::Number(ty) if field.optional => {
            format!(
                "{subject}.map_or(u{bits}::MAX, |x| {}.min(u{bits}::MAX - 1))",
                widened(integer_key(ty, "x"), ty.bytes())
            )
        }
        FieldType::Number(ty) => widened(integer_key(ty, &subject), ty.bytes()),
        _ => {
            let count = field.ty.categories().unwrap_or(0);
            let index = if field.optional {
                format!("{subject}.map_or({count}, |x| x as u32)")
            } else {
                format!("{subject} as u32")
            };
            format!("rt::batch::bit{bits}({index}, {word})")
        }
    }
}

pub(super) fn write(out: &mut Writer, names: &Names, predict: &Function, layout: Layout) {
    let Function { output, logic, .. } = *predict;
    let branching = branches::costs(logic)[logic.root].0;
    let lanes = Lanes::of(logic, names.schema).filter(|lanes| {
        (1..=MOST_KEY_BYTES).contains(&(lanes.slots.len() * lanes.bits as usize / 8))
    });
    let kernel = lanes
        .map(|lanes| (schedule(&lanes), lanes))
        .filter(|((_, cost), _)| layout == Layout::Table || *cost < branching);
    let answers = predict.answers.unwrap_or_default();
    if kernel.is_some() || layout == Layout::Table && answers.len() > 1 {
        out.list(&format!("const ANSWERS: &[{output}; {}] = &[", answers.len()), answers, "];");
    }
    code!(
        out,
        "
        /// The answers of [`predict`] for many rows, faster.
        ///
        /// # Panics
        /// If the slices differ in length.
        #[inline]
        pub fn predict_batch(rows: &[Features], answers: &mut [{output}]) {{"
    );
    let Some(((first_levels, _), lanes)) = kernel else {
        return code!(out, "rt::batch::each(rows, answers, predict);\n}}\n");
    };
    let kernel = if lanes.bits == 32 { "rt::batch::Narrow" } else { "rt::batch::Wide" };
    code!(
        out,
        "const KERNEL: {kernel} = {kernel} {{\nmasked: {},\nfirst_levels: {first_levels},\nlater_levels: {LATER_LEVELS},",
        lanes.masked
    );
    out.bytes("nodes", &lanes.bytes());
    code!(out, "}};");
    out.list(
        "let keys = |row: &Features| [",
        lanes.slots.iter().map(|&slot| slot_key(names, slot, lanes.bits)),
        "];",
    );
    code!(out, "KERNEL.predict(rows, answers, keys, ANSWERS, predict);\n}}\n");
}
