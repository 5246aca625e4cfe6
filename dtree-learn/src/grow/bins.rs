//! Columns with few values. Each value has a bin of its own, so counting by bin is exact.

use crate::threads::map_with;
use dtree_data::Table;
use dtree_model::schema::Key;

/// A numeric column with more values than this is sorted instead.
const MOST_BINS: usize = 320;
/// The cells of one group's histogram, which should stay near the first cache.
const GROUP_CELLS: usize = 8192;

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

impl Group {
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
    /// Every feature, with at most so many bins; `apart` gives each a group of its own.
    Ranges { most: usize, apart: bool },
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
        Binning::Ranges { most, .. } => (2, most),
    };
    let number = |(): &mut (), feature: usize| {
        let column = &table.rows.columns[feature];
        let few = column.dictionary(rows, features[feature].ty.categories().unwrap_or(most));
        match (few, binning) {
            (few, Binning::Exact) => {
                few.map(|(keys, codes)| Coded { keys, lows: Vec::new(), codes })
            }
            (Some((keys, codes)), _) => {
                Some(Coded { lows: dtree_model::schema::distinct_keys(keys.clone()), keys, codes })
            }
            (None, _) => Some(super::quantiles::coded(column, rows, most)),
        }
    };
    let numbered = map_with(&mut vec![(); threads], (0..features.len()).collect(), number);

    // An exact tree's threads share the groups, where boosting's share the rows.
    let widest = match binning {
        Binning::Exact => numbered.iter().flatten().count().div_ceil(threads),
        Binning::Ranges { apart: true, .. } => 1,
        Binning::Ranges { .. } => usize::MAX,
    };
    let (mut lists, mut sorted) = (Vec::<Vec<(Member, Vec<u16>)>>::new(), Vec::new());
    let mut bins = usize::MAX;
    for (feature, numbered) in numbered.into_iter().enumerate() {
        let Some(Coded { keys, lows, codes }) = numbered else {
            sorted.push(feature);
            continue;
        };
        if bins.saturating_add(keys.len()) >= GROUP_CELLS / channels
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
        };
        bins += member.keys.len() + 1;
        let last = lists.len() - 1;
        lists[last].push((member, codes));
    }
    (map_with(&mut vec![(); threads], lists, |(), list| interleave(list, rows)), sorted)
}

/// Sorts each member's bins, and lays the codes out by row.
fn interleave(list: Vec<(Member, Vec<u16>)>, rows: usize) -> Group {
    let width = list.len();
    let mut group = Group { members: Vec::new(), bins: 0, codes: vec![0; rows * width] };
    for (place, (mut member, codes)) in list.into_iter().enumerate() {
        let appeared = member.keys.clone();
        member.keys.sort_unstable();
        group.bins = member.first + member.keys.len() + 1;
        let bin =
            |key: &Key| (member.first + member.keys.partition_point(|other| other < key)) as u16;
        let bins: Vec<_> =
            [group.bins as u16 - 1].into_iter().chain(appeared.iter().map(bin)).collect();
        let (from, to, bins, mut row) =
            (codes.as_slice(), group.codes.as_mut_slice(), bins.as_slice(), 0);
        while row < rows {
            to[row * width + place] = bins[from[row] as usize];
            row += 1;
        }
        group.members.push(member);
    }
    group
}
