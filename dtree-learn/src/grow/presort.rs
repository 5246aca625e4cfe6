//! Prepares a table once, for every node, fold and search that follows.

use std::sync::OnceLock;

use super::Part;
use super::bins::{self, BinLimits, Binning, Codes, Group, Member};
use super::impurity::{Entropy, Measure};
use super::summary::scale_for;
use crate::radix;
use crate::random::mix;
use crate::threads::map_with;
use dtree_data::{Table, Targets};
use dtree_model::Column;
use dtree_model::Keys;
use dtree_model::schema::Key;

/// A row in a sorted column: its value's rank above its class above its index. One load gives a
/// scan all three.
pub(super) type Entry = u64;
pub(super) const ROW_BITS: u32 = 26;
pub(super) const ROW_MASK: Entry = (1 << ROW_BITS) - 1;
pub(super) const CLASSES: usize = 1 << 12;
pub(super) const RANK_SHIFT: u32 = 38;
/// Missing values sort last.
pub(super) const MISSING_RANK: u64 = Entry::MAX >> RANK_SHIFT;

/// So many rows' lines of codes stay in the second cache.
const CACHED_ROWS: usize = 4096;

pub(crate) struct Prepared<'a> {
    pub table: &'a Table,
    /// Each row's weight in `unit`s. Empty if all are 1.
    pub(super) weights: Vec<i64>,
    pub(super) unit: f64,
    /// Whether the weights are whole, and small enough to square.
    pub(super) whole: bool,
    pub(super) total: i64,
    pub(super) groups: Vec<Group>,
    /// By feature, for an ensemble: its group, and its place there.
    pub(super) places: Vec<(usize, usize)>,
    /// Whether features are counted one at a time.
    pub(super) is_apart: bool,
    /// The features that have no bins, in the order of a sample's columns.
    pub(super) sorted: Vec<usize>,
    entropy_terms: OnceLock<Vec<i64>>,
}

/// Some of a table's rows, ready to grow a tree on. Growing reorders them, and so uses them up.
#[derive(Clone)]
pub(crate) struct Sample {
    pub rows: Vec<u32>,
    pub(super) sorted: Vec<Vec<Entry>>,
}

impl<'a> Prepared<'a> {
    /// The table prepared for exact splits, and the sample of all its rows.
    pub(crate) fn exact(table: &'a Table, threads: usize) -> (Self, Sample) {
        Self::new(table, Binning::Exact, threads)
    }

    /// The same with each number in bins. Features that are kept `apart` can be
    /// counted one at a time.
    pub(crate) fn binned(
        table: &'a Table,
        limits: BinLimits,
        apart: bool,
        threads: usize,
    ) -> (Self, Sample) {
        Self::new(table, Binning::Ranges { limits, apart }, threads)
    }

    fn new(table: &'a Table, binning: Binning, threads: usize) -> (Self, Sample) {
        let rows = table.rows.len();
        let columns = &table.rows.columns;
        let threads = if rows * columns.len() < super::LARGE_NODE_CELLS { 1 } else { threads };
        let (groups, sorted) = bins::group(table, binning, threads);
        let classes = match &table.targets {
            Targets::Classes { classes, .. } => classes.as_slice(),
            Targets::Values(_) => &[],
        };
        let sort =
            |spare: &mut Vec<u64>, feature: usize| entries(&columns[feature], rows, classes, spare);
        let sample = Sample {
            rows: table.all_rows(),
            sorted: map_with(&mut vec![Vec::new(); threads], sorted.clone(), sort),
        };
        let given = table.weights.as_deref().unwrap_or_default();
        let sum = if given.is_empty() { rows as f64 } else { given.iter().sum() };
        // A bootstrap sample can weigh several times what the table does.
        let is_apart = matches!(binning, Binning::Ranges { apart: true, .. });
        let room = if is_apart { 8.0 } else { 1.0 };
        let places = groups
            .iter()
            .enumerate()
            .flat_map(|(index, group)| (0..group.members.len()).map(move |place| (index, place)));
        let places = if matches!(binning, Binning::Exact) { Vec::new() } else { places.collect() };
        let sum = room * sum;
        let whole = sum < f64::from(i32::MAX) && given.iter().all(|weight| weight.fract() == 0.0);
        let unit = if whole { 1.0 } else { 1.0 / scale_for(sum / room, 52) };
        let weights = given.iter().map(|weight| (weight / unit) as i64).collect();
        (
            Self {
                table,
                weights,
                unit,
                whole,
                total: (sum / unit) as i64,
                groups,
                places,
                is_apart,
                sorted,
                entropy_terms: OnceLock::new(),
            },
            sample,
        )
    }

    /// The same for an ensemble that splits each number only at these of its thresholds.
    pub(crate) fn coarsened(&self, thresholds: &[Vec<Key>], threads: usize) -> Self {
        let groups =
            self.groups.iter().map(|group| group.coarsened(thresholds, self.is_apart, threads));
        Self {
            groups: groups.collect(),
            weights: self.weights.clone(),
            places: self.places.clone(),
            sorted: Vec::new(),
            entropy_terms: OnceLock::new(),
            ..*self
        }
    }

    /// The share of a feature's bins that a threshold has below it, for an ensemble.
    pub(crate) fn share_below(&self, feature: usize, threshold: Key) -> f64 {
        let keys = &self.member(feature).keys;
        keys.partition_point(|&key| key <= threshold) as f64 / keys.len() as f64
    }

    /// A feature's bins, for an ensemble.
    #[inline(always)]
    pub(super) fn member(&self, feature: usize) -> &Member {
        let (group, place) = self.places.as_slice()[feature];
        &self.groups.as_slice()[group].members.as_slice()[place]
    }

    /// Its codes, counted from its first bin, as a node of so many rows best reads them. A small
    /// node of a forest finds its rows in the cache, from the last feature.
    #[inline(always)]
    pub(super) fn codes(&self, feature: usize, rows: usize) -> Codes<'_> {
        let (member, (group, place)) = (self.member(feature), self.places.as_slice()[feature]);
        let group = &self.groups.as_slice()[group];
        match self.is_apart && rows < CACHED_ROWS {
            true => Codes {
                member,
                codes: &group.codes.as_slice()[place..],
                stride: group.members.len(),
            },
            false => Codes { member, codes: &member.column, stride: 1 },
        }
    }

    /// Entropy's term for every weight that a node can have, unless they are too many to list.
    pub(super) fn entropy_terms(&self) -> Option<&[i64]> {
        let entropy = Entropy::up_to(self.total);
        let listable = self.whole && self.total as usize <= 8 * self.table.rows.len();
        listable.then(|| {
            self.entropy_terms
                .get_or_init(|| (0..=self.total).map(|weight| entropy.term(weight)).collect())
                .as_slice()
        })
    }

    /// A hash of each row's features, by row. Only the order of a column's values enters it, so
    /// shuffling the rows or rescaling a column leaves each row its hash.
    pub(crate) fn fingerprints(&self, sample: &Sample) -> Vec<u64> {
        let mut hashes = vec![0u64; self.table.rows.len()];
        let mut add = |row: usize, feature: usize, rank: u64| {
            hashes[row] = hashes[row].wrapping_add(mix((feature as u64) << 32 | rank));
        };
        for (entries, &feature) in sample.sorted.iter().zip(&self.sorted) {
            entries
                .iter()
                .for_each(|entry| add((entry & ROW_MASK) as usize, feature, entry >> RANK_SHIFT));
        }
        for group in &self.groups {
            for &row in &sample.rows {
                for (&code, member) in group.row(row as usize).iter().zip(&group.members) {
                    add(row as usize, member.feature, (usize::from(code) - member.first) as u64);
                }
            }
        }
        hashes
    }
}

impl Sample {
    /// How many of its rows each class has.
    pub(crate) fn class_counts(&self, table: &Table) -> Vec<usize> {
        let mut counts = vec![0; table.schema.classes.len()];
        if let Targets::Classes { classes, .. } = &table.targets {
            self.rows.iter().for_each(|&row| counts[classes[row as usize] as usize] += 1);
        }
        counts
    }
    /// The rows that are marked, by row index.
    pub(crate) fn filter(&self, marked: &[bool]) -> Self {
        let rows: Vec<_> = self.rows.iter().copied().filter(|&row| marked[row as usize]).collect();
        let filter = |entries: &Vec<Entry>| {
            let mut kept = vec![0; rows.len() + 1];
            let (from, to, mut index, mut count) = (entries.as_slice(), kept.as_mut_slice(), 0, 0);
            while index < from.len() {
                to[count] = from[index];
                count += marked[(from[index] & ROW_MASK) as usize] as usize;
                index += 1;
            }
            kept.pop();
            kept
        };
        Self { sorted: self.sorted.iter().map(filter).collect(), rows }
    }

    pub(crate) fn part(&mut self) -> Part<'_> {
        Part {
            rows: &mut self.rows,
            sorted: self.sorted.iter_mut().map(Vec::as_mut_slice).collect(),
        }
    }
}

/// The column's entries, by ascending value.
pub(super) fn entries(
    column: &Column,
    rows: usize,
    classes: &[u32],
    spare: &mut Vec<u64>,
) -> Vec<Entry> {
    let mut items = vec![0; rows];
    let (all, mut row) = (items.as_mut_slice(), 0);
    // Wide keys are sorted by the 32 bits in which they first differ, and then within each run.
    let (least, shift) = match &column.keys {
        Keys::Narrow(_) => (0, 0),
        Keys::Wide(_) => {
            let keys = (0..rows).filter_map(|row| column.get(row));
            let (least, greatest) =
                keys.fold((u64::MAX, 0), |(low, high), key| (key.min(low), key.max(high)));
            (least, 32u32.saturating_sub(greatest.saturating_sub(least).leading_zeros()))
        }
    };
    let (mut present, mut missing) = (0, Vec::new());
    while row < rows {
        match column.get(row) {
            Some(key) => {
                all[present] = (key - least) >> shift << 32 | row as u64;
                present += 1;
            }
            None => missing.push(row),
        }
        row += 1;
    }
    items.truncate(present);
    radix::sort(&mut items, spare);
    let key = |item: u64| column.get(item as u32 as usize);
    if shift > 0 {
        radix::settle_ties(&mut items, |a, b| column.get(a).cmp(&column.get(b)));
    }
    let class = |row: usize| if classes.is_empty() { 0 } else { (classes[row] as u64) << ROW_BITS };
    let (all, mut index, mut rank) = (items.as_mut_slice(), 0, 0);
    let mut previous = if present > 0 { all[0] } else { 0 };
    while index < present {
        let item = all[index];
        rank += (item >> 32 != previous >> 32 || shift > 0 && key(item) != key(previous)) as u64;
        all[index] = rank << RANK_SHIFT | class(item as u32 as usize) | item as u32 as u64;
        (previous, index) = (item, index + 1);
    }
    items.extend(
        missing.into_iter().map(|row| MISSING_RANK << RANK_SHIFT | class(row) | row as u64),
    );
    items
}
