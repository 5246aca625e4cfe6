//! Columns with few values. Each value has a bin of its own, so counting by bin is exact.

use crate::threads::map_with;
use dtree_data::Table;
use dtree_model::schema::{FieldType, Key};

/// A numeric column with more values than this is sorted instead.
const MOST_BINS: usize = 320;
/// The cells of one group's histogram, which should stay near the first cache.
const GROUP_CELLS: usize = 8192;

/// A deep node's rows lie far apart, and one line of the cache then brings so many of a row's codes.
const CODES_IN_A_LINE: usize = 32;
/// Rows whose codes are laid out together, in the cache.
const INTERLEAVED_ROWS: usize = 2048;

/// A feature's bins: one for each key, and a last one for missing values.
pub(super) struct Member {
    pub feature: usize,
    /// Its first bin in the group.
    pub first: usize,
    /// Each bin's greatest key.
    pub keys: Vec<Key>,
    /// For an ensemble, each bin's least key. Its thresholds lie only between neighbouring bins.
    lows: Vec<Key>,
    pub is_category: bool,
    /// For an ensemble: each row's bin, counted from its first.
    pub column: Vec<u16>,
}

impl Member {
    #[inline(always)]
    pub(super) fn missing_bin(&self) -> usize {
        self.first + self.keys.len()
    }

    /// The keys that a threshold between two of its bins lies between.
    #[inline]
    pub(super) fn gap(&self, low: usize, high: usize) -> (Key, Key) {
        let (low, high) = (low - self.first, high - self.first);
        let middle = (low + high - 1) / 2;
        if self.lows.is_empty() {
            (self.keys[low], self.keys[high])
        } else {
            (self.keys[middle], self.lows[middle + 1])
        }
    }

    /// The value in one of its bins, unless that is the missing one.
    pub(super) fn key(&self, bin: usize) -> Option<Key> {
        self.keys.get(bin - self.first).copied()
    }
}

/// Features that are counted in one pass over a node's rows.
pub(super) struct Group {
    pub members: Vec<Member>,
    pub bins: usize,
    /// Each row's bin for each member, row after row.
    pub codes: Vec<u16>,
}

/// One member's codes.
#[derive(Clone, Copy)]
pub(super) struct Codes<'a> {
    pub member: &'a Member,
    /// A row's is at `row * stride`.
    pub codes: &'a [u16],
    pub stride: usize,
}

impl Group {
    /// An ensemble's group, with each number's bins merged but for those that a threshold parts.
    pub(super) fn coarsened(&self, thresholds: &[Vec<Key>], apart: bool, threads: usize) -> Self {
        let mut first = 0;
        let members = self.members.iter().map(|member| {
            let (mut keys, mut lows, mut bins) = (Vec::<Key>::new(), Vec::new(), Vec::new());
            let rank =
                |key: Key| thresholds[member.feature].partition_point(|&threshold| threshold < key);
            for (&key, &low) in member.keys.iter().zip(&member.lows) {
                match keys
                    .last_mut()
                    .filter(|last| !member.is_category && rank(**last) == rank(key))
                {
                    Some(last) => *last = key,
                    None => {
                        keys.push(key);
                        lows.push(low);
                    }
                }
                bins.push(keys.len() as u16 - 1);
            }
            bins.push(keys.len() as u16);
            let (own, column) =
                (first, member.column.iter().map(|&bin| bins[bin as usize]).collect());
            first += if apart { 0 } else { keys.len() + 1 };
            Member { first: own, keys, lows, column, ..*member }
        });
        interleave(members.collect(), self.codes.len() / self.members.len(), true, threads)
    }
    #[inline(always)]
    pub(super) fn row(&self, row: usize) -> &[u16] {
        let width = self.members.len();
        &self.codes.as_slice()[row * width..(row + 1) * width]
    }
}

/// Which features get bins, and how they are grouped.
#[derive(Clone, Copy)]
pub(super) enum Binning {
    /// Those with few values.
    Exact,
    /// Every feature. Those kept `apart` are counted one at a time, so each numbers its bins from 0.
    Ranges { limits: BinLimits, apart: bool },
}

/// How finely an ensemble sees a number.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BinLimits {
    /// Up to this many different values get a bin each.
    pub values: usize,
    /// Any more are cut into at most this many ranges, which is no greater.
    pub ranges: usize,
}

impl BinLimits {
    pub(crate) fn at_most(bins: usize) -> Self {
        Self { values: bins, ranges: bins }
    }
}

/// A column as codes that count from 1, where a missing value has 0.
pub(super) struct Coded {
    /// By code, each bin's greatest key, and for ranges its least.
    pub keys: Vec<Key>,
    pub lows: Vec<Key>,
    pub codes: Vec<u16>,
}

/// The groups of the features that get bins, and the other features.
pub(super) fn group(table: &Table, binning: Binning, threads: usize) -> (Vec<Group>, Vec<usize>) {
    let (rows, features) = (table.rows.len(), &table.schema.features);
    let (channels, most) = match binning {
        Binning::Exact => {
            let channels = table.schema.classes.len().max(2);
            (channels, MOST_BINS.min(rows / 4).min(GROUP_CELLS / channels).max(2))
        }
        // Fetching a row again for another group costs more than a larger histogram.
        Binning::Ranges { limits, .. } => (1, limits.values),
    };
    let number = |feature: usize| {
        let column = &table.rows.columns[feature];
        let few = column.dictionary(rows, features[feature].ty.categories().unwrap_or(most));
        match (few, binning) {
            (few, Binning::Exact) => {
                few.map(|(keys, codes)| Coded { keys, lows: Vec::new(), codes })
            }
            (Some((keys, codes)), _) => {
                Some(Coded { lows: dtree_model::schema::distinct_keys(keys.clone()), keys, codes })
            }
            (None, Binning::Ranges { limits, .. }) => {
                let FieldType::Number(ty) = features[feature].ty else {
                    unreachable!("a category has a bin for each label")
                };
                Some(super::quantiles::coded(column, ty, rows, limits.ranges))
            }
        }
    };
    let numbered =
        map_with(&mut vec![(); threads], (0..features.len()).collect(), |(), feature| {
            number(feature).map(in_order)
        });
    // An exact tree's threads share the groups, where boosting's share the rows.
    let widest = match binning {
        Binning::Exact => numbered.iter().flatten().count().div_ceil(threads),
        Binning::Ranges { apart: true, .. } => CODES_IN_A_LINE,
        Binning::Ranges { .. } => usize::MAX,
    };
    let (mut lists, mut sorted) = (Vec::<Vec<Member>>::new(), Vec::new());
    let mut bins = usize::MAX;
    for (feature, numbered) in numbered.into_iter().enumerate() {
        let Some(Coded { keys, lows, codes }) = numbered else {
            sorted.push(feature);
            continue;
        };
        if bins > 0 && bins.saturating_add(keys.len()) >= GROUP_CELLS / channels
            || lists.last().is_some_and(|list| list.len() == widest)
        {
            lists.push(Vec::new());
            bins = 0;
        }
        let member = Member {
            feature,
            first: bins,
            is_category: features[feature].ty.categories().is_some(),
            keys,
            lows,
            column: codes,
        };
        if !matches!(binning, Binning::Ranges { apart: true, .. }) {
            bins += member.keys.len() + 1;
        }
        let last = lists.len() - 1;
        lists[last].push(member);
    }
    let keeps_columns = matches!(binning, Binning::Ranges { .. });
    (lists.into_iter().map(|list| interleave(list, rows, keeps_columns, threads)).collect(), sorted)
}

/// Sorts a column's bins, and numbers its codes by them: from 0, with the missing one last.
fn in_order(Coded { mut keys, lows, mut codes }: Coded) -> Coded {
    let appeared = keys.clone();
    keys.sort_unstable();
    let bin = |key: &Key| keys.partition_point(|other| other < key) as u16;
    let bins: Vec<_> = [keys.len() as u16].into_iter().chain(appeared.iter().map(bin)).collect();
    let (bins, mut rest) = (bins.as_slice(), codes.as_mut_slice());
    while let [code, later @ ..] = rest {
        (*code, rest) = (bins[*code as usize], later);
    }
    Coded { keys, lows, codes }
}

/// Lays the members' codes out by row.
fn interleave(mut members: Vec<Member>, rows: usize, keeps_columns: bool, threads: usize) -> Group {
    let (width, mut codes) = (members.len(), vec![0; rows * members.len()]);
    let stretches = codes.chunks_mut(INTERLEAVED_ROWS * width).enumerate().collect();
    map_with(&mut vec![(); threads], stretches, |(), (index, to)| {
        for (mut at, member) in members.iter().enumerate() {
            let (first, mut from) = (
                member.first as u16,
                &member.column[index * INTERLEAVED_ROWS..][..to.len() / width],
            );
            while let [code, later @ ..] = from {
                to[at] = first + *code;
                (at, from) = (at + width, later);
            }
        }
    });
    members.iter_mut().filter(|_| !keeps_columns).for_each(|member| member.column = Vec::new());
    Group { bins: members.last().map_or(0, |last| last.missing_bin() + 1), members, codes }
}
