//! `predict_batch`: a kernel where the training rows say that it beats a loop over `predict`.

use std::ops::Range;

use dtree_learn::Layout;
use dtree_learn::schema::FieldType;
use dtree_runtime::batch::CHUNK;

use super::lanes::{Lanes, Level, Slot};
use super::names::Names;
use super::table::integer_key;
use super::writer::{Writer, code};
use super::{Function, branches};

/// A row's keys take no more, so that a block of rows fits the stack and the first cache.
const MOST_KEY_BYTES: usize = 512;
const MOST_LEVELS: usize = 32;
/// `branches::costs` counts tests, which take less than a cycle, and a kernel should win clearly.
const RIVAL_SHARE: f64 = 0.7;
/// A kernel's costs for a row, in cycles.
const ROW_COST: f64 = 4.0;
const SLOT_COST: f64 = 0.4;
const LEVEL_COST: f64 = 2.2;
/// For looking which rows to drop.
const DROP_COST: f64 = 2.0;
/// For two levels of a row that was kept when others were dropped.
const ROUND_COST: f64 = 7.0;
const VECTOR_COST: f64 = 0.2;
const VECTOR_CHUNK_COST: f64 = 0.15;
const VECTOR_SLOT_COST: f64 = 0.035;

/// The levels that all rows walk together.
#[derive(Clone, Copy, Default)]
struct Schedule {
    in_vectors: usize,
    in_lanes: usize,
}

impl Schedule {
    fn cost(self, lanes: &Lanes) -> f64 {
        let (slots, together) = (lanes.slots.len() as f64, self.in_vectors + self.in_lanes);
        let chunks = |level: &Level| (level.last / CHUNK - level.first / CHUNK + 1) as f64;
        let of_vectors = |level: &Level| {
            VECTOR_COST + VECTOR_CHUNK_COST * chunks(level) + VECTOR_SLOT_COST * slots
        };
        let vectors: f64 = lanes.levels[..self.in_vectors].iter().map(of_vectors).sum();
        let shared = ROW_COST + SLOT_COST * slots + vectors + LEVEL_COST * self.in_lanes as f64;
        let rest = |depth: usize| {
            if together + 1 < lanes.levels.len() {
                DROP_COST + ROUND_COST * depth.saturating_sub(together).div_ceil(2) as f64
            } else {
                0.0
            }
        };
        lanes
            .levels
            .iter()
            .enumerate()
            .map(|(depth, level)| level.ending * (shared + rest(depth)))
            .sum()
    }

    /// The cheapest with such levels in vectors; or none, if it is not clearly cheaper than `rival`.
    fn best(lanes: &Lanes, in_vectors: Range<usize>, rival: f64) -> Self {
        let depth = MOST_LEVELS.min(lanes.levels.len() - 1);
        let all = in_vectors.flat_map(|in_vectors| {
            (in_vectors.max(1)..=depth)
                .map(move |together| Self { in_vectors, in_lanes: together - in_vectors })
        });
        let cheapest =
            all.map(|schedule| (schedule.cost(lanes), schedule)).min_by(|a, b| a.0.total_cmp(&b.0));
        cheapest
            .filter(|(cost, _)| *cost < rival * RIVAL_SHARE)
            .map(|(_, schedule)| schedule)
            .unwrap_or_default()
    }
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
    let root = &logic.decisions[logic.root];
    let rival =
        if layout == Layout::Table { f64::INFINITY } else { branches::costs(logic)[logic.root].0 };
    let fits = |lanes: &Lanes| {
        (1..=MOST_KEY_BYTES).contains(&(lanes.slots.len() * lanes.bits as usize / 8))
    };
    let lanes = Lanes::of(logic, names.schema).filter(fits);
    let schedules = |lanes: &Lanes| {
        [0..1, 1..if lanes.bits == 32 { MOST_LEVELS } else { 0 }]
            .map(|in_vectors| Schedule::best(lanes, in_vectors, rival))
    };
    let kernel = lanes
        .map(|lanes| (schedules(&lanes), lanes))
        .filter(|([portable, vectors], _)| portable.in_lanes + vectors.in_vectors > 0);
    let answers = predict.answers.unwrap_or_default();
    if kernel.is_some() || layout == Layout::Table && root.leaves > 1 {
        out.list(&format!("const ANSWERS: &[{output}; {}] = &[", answers.len()), answers, "];");
        code!(out, "");
    }
    code!(
        out,
        "/// The answers of [`predict`] for many rows, faster.
        ///
        /// # Panics
        /// If the slices differ in length.
        #[inline]
        pub fn predict_batch(rows: &[Features], answers: &mut [{output}]) {{"
    );
    let Some(([portable, vectors], lanes)) = kernel else {
        return code!(out, "rt::batch::each(rows, answers, predict);\n}}\n");
    };
    let (key, slots) = (format!("u{}", lanes.bits), lanes.slots.len());
    let depth =
        if lanes.has_copies { "u32::MAX".into() } else { (lanes.levels.len() - 1).to_string() };
    code!(
        out,
        "rt::batch::predict_all::<Model, {key}, {slots}>(rows, answers, predict);
        }}

        impl rt::batch::Batch<{key}, {slots}> for Model {{
            type Row = Features;
            type Output = {output};
            const OUTPUTS: &'static [{output}] = ANSWERS;
            const KERNEL: rt::batch::Kernel = rt::batch::Kernel {{
                depth: {depth},
                portable_levels: {},
                levels_after_vectors: {},",
        portable.in_lanes,
        vectors.in_lanes
    );
    out.list(
        "vector_levels: &[",
        lanes.levels[..vectors.in_vectors]
            .iter()
            .map(|level| format!("{:?}", (level.first / CHUNK, level.last / CHUNK))),
        "],",
    );
    lanes.arrays().iter().for_each(|(field, bytes)| out.bytes(field, bytes));
    code!(out, "}};\n\n#[inline]\nfn keys(row: &Features) -> [{key}; {slots}] {{");
    out.list("[", lanes.slots.iter().map(|&slot| slot_key(names, slot, lanes.bits)), "]");
    code!(out, "}}\n}}\n");
}
