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
    pub keys: Vec<Key>,
    pub is_category: bool,
}

impl Member {
    #[inline(always)]
    pub(super) fn missing_bin(&self) -> usize {
        self.first + self.keys.len()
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

/// The groups of the features that have few values, and the other features.
pub(super) fn group(table: &Table, threads: usize) -> (Vec<Group>, Vec<usize>) {
    let (rows, features) = (table.rows.len(), &table.schema.features);
    let channels = table.schema.classes.len().max(2);
    let most = MOST_BINS.min(rows / 4).min(GROUP_CELLS / channels).max(2);
    let number = |(): &mut (), feature: usize| {
        let most = features[feature].ty.categories().unwrap_or(most);
        table.rows.columns[feature].dictionary(rows, most)
    };
    let numbered = map_with(&mut vec![(); threads], (0..features.len()).collect(), number);
    let widest = numbered.iter().flatten().count().div_ceil(threads);
    let (mut lists, mut sorted) = (Vec::<Vec<(Member, Vec<u16>)>>::new(), Vec::new());
    let mut bins = usize::MAX;
    for (feature, numbered) in numbered.into_iter().enumerate() {
        let Some((keys, codes)) = numbered else {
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
