//! Cuts a column with many values into ranges that hold about as many rows each.

use dtree_model::Column;

use super::bins::Coded;
use super::presort::{MISSING_RANK, RANK_SHIFT, ROW_MASK, entries};

/// Equal values share a bin. After a very common one, the rest of the rows share the rest of the bins.
pub(super) fn coded(column: &Column, rows: usize, most: usize) -> Coded {
    let mut sorted = entries(column, rows, &[], &mut Vec::new());
    sorted.truncate(sorted.partition_point(|entry| entry >> RANK_SHIFT < MISSING_RANK));
    let (mut coded, mut rest) =
        (Coded { keys: Vec::new(), lows: Vec::new(), codes: vec![0; rows] }, sorted.as_slice());
    let key = |entry: u64| column.get((entry & ROW_MASK) as usize).unwrap_or_default();
    while !rest.is_empty() {
        let rank = rest[rest.len().div_ceil(most - coded.keys.len()) - 1] >> RANK_SHIFT;
        let [start, end] =
            [rank, rank + 1].map(|rank| rest.partition_point(|entry| entry >> RANK_SHIFT < rank));
        // A value that is common enough to fill a bin gets one of its own.
        let is_common = start > 0 && (end - start) * (most - coded.keys.len()) >= rest.len();
        let mut bin;
        (bin, rest) = rest.split_at(if is_common { start } else { end });
        coded.lows.push(key(bin[0]));
        coded.keys.push(key(bin[bin.len() - 1]));
        let (codes, code) = (coded.codes.as_mut_slice(), coded.keys.len() as u16);
        while let [entry, others @ ..] = bin {
            (codes[(entry & ROW_MASK) as usize], bin) = (code, others);
        }
    }
    coded
}
