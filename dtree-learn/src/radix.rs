//! A radix sort. It beats a comparison sort threefold, and tenfold in the unoptimised macro.

use std::cmp::Ordering;

const DIGIT_BITS: u32 = 11;
const DIGITS: usize = 1 << DIGIT_BITS;
const PASSES: usize = 3;

/// Sorts by the upper 32 bits. The lower ones are a payload, which must ascend to begin with.
pub(crate) fn sort(items: &mut Vec<u64>, spare: &mut Vec<u64>) {
    let count = items.len();
    if count < 128 {
        return items.sort_unstable();
    }
    let mut starts = [[0u32; DIGITS]; PASSES];
    let (all, mut index) = (items.as_slice(), 0);
    while index < count {
        let key = (all[index] >> 32) as usize;
        starts[0][key % DIGITS] += 1;
        starts[1][(key >> DIGIT_BITS) % DIGITS] += 1;
        starts[2][key >> (2 * DIGIT_BITS)] += 1;
        index += 1;
    }
    spare.resize(count, 0);
    for (starts, shift) in starts.iter_mut().zip((32..).step_by(DIGIT_BITS as usize)) {
        let (from, to) = (items.as_slice(), spare.as_mut_slice());
        if starts[(from[0] >> shift) as usize % DIGITS] as usize == count {
            continue;
        }
        let (mut digit, mut start) = (0, 0);
        while digit < DIGITS {
            (starts[digit], start) = (start, start + starts[digit]);
            digit += 1;
        }
        let mut index = 0;
        while index < count {
            let next = &mut starts[(from[index] >> shift) as usize % DIGITS];
            to[*next as usize] = from[index];
            *next += 1;
            index += 1;
        }
        std::mem::swap(items, spare);
    }
}

/// Sorts each run of items that tie by comparing their payloads. Equal ones keep their order.
pub(crate) fn settle_ties(items: &mut [u64], compare: impl Fn(usize, usize) -> Ordering) {
    let compare = |a: &u64, b: &u64| compare(*a as u32 as usize, *b as u32 as usize);
    let (mut start, mut end, mut is_sorted) = (0, 1, true);
    while start < items.len() {
        if end < items.len() && items[end] >> 32 == items[start] >> 32 {
            is_sorted = is_sorted && compare(&items[end - 1], &items[end]).is_le();
        } else {
            if !is_sorted {
                items[start..end].sort_by(compare);
            }
            (start, is_sorted) = (end, true);
        }
        end += 1;
    }
}

#[test]
fn sorts_as_the_standard_library_does() {
    let mut random = fastrand::Rng::with_seed(4);
    for bits in [1, 11, 12, 23, 32] {
        let mut items: Vec<_> =
            (0..3000).map(|payload| random.u64(..1 << bits) << 32 | payload).collect();
        let mut expected = items.clone();
        expected.sort_unstable();
        sort(&mut items, &mut Vec::new());
        assert_eq!(items, expected);
    }
}
