//! Orders rows by what they hold, and never by their place in the file.

use std::cmp::Ordering;

use dtree_data::{Table, Targets};

use crate::radix;

/// A class's index has 12 bits, which leaves these of a radix sort's 32.
const BITS_BESIDE_A_CLASS: u32 = 20;

/// A key that sorts as the row's target does.
#[inline(always)]
pub(super) fn target_key(targets: &Targets, row: u32) -> u64 {
    match targets {
        Targets::Classes { classes, .. } => classes.as_slice()[row as usize].into(),
        Targets::Values(values) => dtree_runtime::key::f64(values.as_slice()[row as usize]),
    }
}

/// Compares two rows' features, from the first.
pub(super) fn by_features(table: &Table, a: u32, b: u32) -> Ordering {
    let mut columns = table.rows.columns.as_slice();
    while let [column, later @ ..] = columns {
        let (key_a, key_b) = (column.get(a as usize), column.get(b as usize));
        if key_a != key_b {
            return key_a.cmp(&key_b);
        }
        columns = later;
    }
    Ordering::Equal
}

/// Compares two rows' groups, and then their times.
pub(super) fn by_group_and_time(table: &Table, a: u32, b: u32) -> Ordering {
    let (a, b) = (a as usize, b as usize);
    let by_group = match &table.groups {
        Some(groups) => groups.of_rows[a].cmp(&groups.of_rows[b]),
        None => Ordering::Equal,
    };
    match &table.times {
        Some(times) => by_group.then(times[a].total_cmp(&times[b])),
        None => by_group,
    }
}

/// Compares all that two rows hold. If they tie, either can stand for the other.
pub(super) fn by_content(table: &Table, a: u32, b: u32) -> Ordering {
    let by_target = target_key(&table.targets, a).cmp(&target_key(&table.targets, b));
    by_target
        .then(table.weight(a).total_cmp(&table.weight(b)))
        .then_with(|| by_group_and_time(table, a, b))
        .then_with(|| by_features(table, a, b))
}

/// Sorts ascending rows by a 32-bit `lead`, and those that share one by `compare`.
pub(super) fn sorted(
    rows: &[u32],
    lead: impl Fn(u32) -> u32,
    compare: impl Fn(u32, u32) -> Ordering,
) -> Vec<u32> {
    let mut items: Vec<_> =
        rows.iter().map(|&row| u64::from(lead(row)) << 32 | u64::from(row)).collect();
    radix::sort(&mut items, &mut Vec::new());
    radix::settle_ties(&mut items, |a, b| compare(a as u32, b as u32));
    items.into_iter().map(|item| item as u32).collect()
}

/// Sorts ascending rows by target, and those of one target by their `luck`, which is by row.
pub(super) fn by_target(table: &Table, rows: &[u32], luck: &[u64]) -> Vec<u32> {
    let target = |row: u32| target_key(&table.targets, row);
    let luck = |row: u32| luck[row as usize];
    let lead = |row: u32| match table.targets {
        Targets::Classes { .. } => {
            (target(row) << BITS_BESIDE_A_CLASS | luck(row) >> (64 - BITS_BESIDE_A_CLASS)) as u32
        }
        Targets::Values(_) => (target(row) >> 32) as u32,
    };
    sorted(rows, lead, |a, b| {
        (target(a), luck(a)).cmp(&(target(b), luck(b))).then_with(|| by_content(table, a, b))
    })
}
