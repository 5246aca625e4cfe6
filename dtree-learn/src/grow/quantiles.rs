//! Cuts a column with many values into ranges that hold about as many rows each.
//!
//! A tree can never part the values of one range. So a few more cuts go where unlike values would
//! otherwise share one: at the widest gaps, and around values that stand out by how often they come.

use std::cmp::Reverse;

use dtree_model::Column;
use dtree_model::schema::NumberType;

use super::bins::Coded;
use super::presort::{Entry, MISSING_RANK, RANK_SHIFT, ROW_MASK, entries};

/// Gaps and frequent values may each take one in this many of the cuts.
const BINS_PER_SPECIAL_CUT: usize = 4;
/// A gap is wide from this share of the range that holds the middle four fifths of the rows.
const WIDE_GAP: f64 = 0.125;
/// This many rows are passed over at once while they span no wide gap.
const STRIDE: usize = 32;
/// A value stands out only if it has this many rows, which can fill a leaf.
const LEAST_FREQUENT_ROWS: usize = 5;
/// It must also have this many times the rows of the average value.
const FREQUENT: usize = 4;

pub(super) fn coded(column: &Column, ty: NumberType, rows: usize, most: usize) -> Coded {
    let mut sorted = entries(column, rows, &[], &mut Vec::new());
    sorted.truncate(sorted.partition_point(|entry| entry >> RANK_SHIFT < MISSING_RANK));
    let key = |entry: Entry| column.get((entry & ROW_MASK) as usize).unwrap_or_default();
    let value = |place: usize| ty.number(key(sorted[place])).to_f64();

    // Each cut is the place in `sorted` where a bin ends.
    let most_special = most / BINS_PER_SPECIAL_CUT;
    let mut cuts = wide_gaps(sorted.len(), value, most_special);
    cuts.extend(around_frequent_values(&sorted, most_special));
    cuts.retain(|&cut| 0 < cut && cut < sorted.len());
    cuts.extend(quantiles(&sorted, most - cuts.len()));
    cuts.sort_unstable();
    cuts.dedup();

    let mut coded = Coded { keys: Vec::new(), lows: Vec::new(), codes: vec![0; rows] };
    let mut start = 0;
    for end in cuts {
        let mut bin = &sorted[start..end];
        coded.lows.push(key(bin[0]));
        coded.keys.push(key(bin[bin.len() - 1]));
        let (codes, code) = (coded.codes.as_mut_slice(), coded.keys.len() as u16);
        while let [entry, others @ ..] = bin {
            (codes[(entry & ROW_MASK) as usize], bin) = (code, others);
        }
        start = end;
    }
    coded
}

/// Where the entries of the value at this place start and end.
fn run_at(sorted: &[Entry], place: usize) -> (usize, usize) {
    let rank = sorted[place] >> RANK_SHIFT;
    let start = sorted.partition_point(|entry| entry >> RANK_SHIFT < rank);
    (start, sorted.partition_point(|entry| entry >> RANK_SHIFT <= rank))
}

/// Equal values share a bin. After a very common one, the rest of the rows share the rest of the bins.
fn quantiles(sorted: &[Entry], most: usize) -> Vec<usize> {
    let mut cuts = Vec::new();
    let mut done = 0;
    while done < sorted.len() {
        let rows_left = sorted.len() - done;
        let bins_left = most - cuts.len();
        let (start, end) = run_at(sorted, done + rows_left.div_ceil(bins_left) - 1);
        // A value that is common enough to fill a bin gets one of its own.
        let is_common = start > done && (end - start) * bins_left >= rows_left;
        done = if is_common { start } else { end };
        cuts.push(done);
    }
    cuts
}

/// The widest gaps among so many ascending values: those in a long tail, or beside a -999.
fn wide_gaps(count: usize, value: impl Fn(usize) -> f64, most: usize) -> Vec<usize> {
    let last = count - 1;
    let tenth = last / 10;
    let middle_range = value(last - tenth) - value(tenth);
    let wide = WIDE_GAP * middle_range;
    let mut gaps = Vec::new();
    for first in (0..last).step_by(STRIDE) {
        let end = last.min(first + STRIDE);
        if value(end) - value(first) > wide {
            let each = (first + 1..=end).map(|place| (value(place) - value(place - 1), place));
            gaps.extend(each.filter(|(gap, _)| *gap > wide));
        }
    }
    gaps.sort_by(|a, b| b.0.total_cmp(&a.0));
    gaps.into_iter().take(most).map(|(_, place)| place).collect()
}

/// The cuts on both sides of the values that stand out most. The least and the greatest value need
/// only fill a leaf, as they are so often a 0, a -1 or a limit.
fn around_frequent_values(sorted: &[Entry], most_cuts: usize) -> Vec<usize> {
    let last = sorted.len() - 1;
    let different = (sorted[last] >> RANK_SHIFT) as usize + 1;
    let least_rows = LEAST_FREQUENT_ROWS.max(FREQUENT * sorted.len() / different);

    let mut frequent = Vec::new();
    let mut place = 0;
    while place + least_rows <= sorted.len() {
        if sorted[place] >> RANK_SHIFT == sorted[place + least_rows - 1] >> RANK_SHIFT {
            let (start, end) = run_at(sorted, place);
            frequent.push((start, end));
            place = end;
        } else {
            place += 1;
        }
    }
    frequent.sort_by_key(|(start, end)| Reverse(end - start));

    let mut runs = vec![run_at(sorted, 0), run_at(sorted, last)];
    runs.retain(|(start, end)| (LEAST_FREQUENT_ROWS..least_rows).contains(&(end - start)));
    runs.extend(frequent);
    runs.into_iter().take(most_cuts / 2).flat_map(|(start, end)| [start, end]).collect()
}
