//! Counts a row that lies near a threshold partly on each side of it.
//!
//! A threshold is only an estimate, so the rows just across it say much about the new rows that
//! will fall just short of it. This changes the shares that a tree's nodes start from, and no test.

use dtree_data::{Table, Targets};
use dtree_model::schema::FieldType;
use dtree_model::tree::{NodeId, Outcome, Stats, Test, Tree};

/// The widths to choose among, as parts of the range of a feature's middle four fifths.
pub(super) const WIDTHS: [f64; 3] = [0.0, 0.1, 0.2];
/// A row has this many parts. Whole numbers add up alike in any order.
const WHOLE: u64 = 1 << 12;
/// No smaller piece is split off, which bounds the paths that one row takes.
const LEAST_PIECE: u64 = WHOLE / 64;
/// The heaviest row's weight, as a whole number.
const HEAVIEST: f64 = (1 << 20) as f64;

pub(super) struct Blur<'a> {
    table: &'a Table,
    /// By feature. It is 0 for one that is not blurred.
    ranges: Vec<f64>,
    heaviest: f64,
}

impl<'a> Blur<'a> {
    pub(super) fn new(table: &'a Table, rows: &[u32]) -> Self {
        let range = |(feature, field): (usize, &dtree_model::schema::Field)| {
            let FieldType::Number(ty) = field.ty else { return None };
            let mut keys: Vec<_> = rows.iter().filter_map(|&row| table.key(row, feature)).collect();
            let (last, tenth) = (keys.len().checked_sub(1)?, keys.len() / 10);
            let [low, high] = [tenth, last - tenth]
                .map(|place| ty.number(*keys.select_nth_unstable(place).1).to_f64());
            Some(high - low).filter(|range| range.is_finite())
        };
        let ranges = table
            .schema
            .features
            .iter()
            .enumerate()
            .map(|each| range(each).unwrap_or(0.0))
            .collect();
        Self {
            table,
            ranges,
            heaviest: rows.iter().map(|&row| table.weight(row)).fold(0.0, f64::max),
        }
    }

    /// The tree with the shares of these rows, blurred. Each node keeps its weight.
    pub(super) fn tree(&self, tree: &Tree<Stats>, rows: &[u32], width: f64) -> Tree<Stats> {
        let Targets::Classes { classes, labels } = &self.table.targets else { return tree.clone() };
        if width == 0.0 {
            return tree.clone();
        }
        let (mut counts, mut pending) = (vec![0; tree.nodes.len() * labels.len()], Vec::new());
        for &row in rows {
            let weight = (self.table.weight(row) / self.heaviest * HEAVIEST).ceil() as u64;
            pending.push((NodeId::ROOT, WHOLE));
            while let Some((id, parts)) = pending.pop() {
                counts[id.0 * labels.len() + classes[row as usize] as usize] += weight * parts;
                let Some(split) = &tree[id].split else { continue };
                let key = self.table.key(row, split.feature);
                let Some(branch) = split.branch(key) else { continue };
                let across = match (&split.test, &self.table.schema.features[split.feature].ty, key)
                {
                    (Test::AtMost(cut), FieldType::Number(ty), Some(key)) => {
                        // A whole number's threshold stands for the point half way to the next.
                        let cut = ty.number(*cut).to_f64() + if ty.is_float() { 0.0 } else { 0.5 };
                        let distance = (ty.number(key).to_f64() - cut).abs()
                            / (width * self.ranges[split.feature]);
                        ((0.5 - distance) * parts as f64) as u64
                    }
                    _ => 0,
                };
                let across = if across >= LEAST_PIECE { across } else { 0 };
                pending.push((split.child(branch), parts - across));
                pending.extend((across > 0).then(|| (split.child(1 - branch), across)));
            }
        }
        tree.map(|id| {
            let (own, counts) = (&tree[id].value, &counts[id.0 * labels.len()..][..labels.len()]);
            let total = counts.iter().sum::<u64>() as f64;
            let weights = (0..)
                .zip(counts)
                .filter(|(_, count)| **count > 0)
                .map(|(class, &count)| (class, own.weight * (count as f64 / total)));
            if total > 0.0 {
                Stats { outcome: Outcome::Classes(weights.collect()), ..*own }
            } else {
                own.clone()
            }
        })
    }
}
