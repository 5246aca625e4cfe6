//! Counts a node's rows into the bins of one group of features.

use super::Prepared;
use super::bins::Group;
use super::targets::NodeTargets;
use dtree_data::Targets;

/// The codes of a larger table do not stay in the second cache.
const CACHED_CODES: usize = 1 << 20;
/// Rows of such a table that are fetched together.
const FETCHED_ROWS: usize = 128;

/// Adds each row's pair to its bins.
pub(super) fn count_pairs(group: &Group, rows: &[u32], pairs: &[[i64; 2]], bins: &mut [[i64; 2]]) {
    let (codes, width) = (group.codes.as_slice(), group.members.len());
    let is_scattered = codes.len() > CACHED_CODES && 2 * rows.len() < pairs.len();
    for mut rows in rows.chunks(FETCHED_ROWS) {
        if is_scattered {
            // A short loop waits for many rows at once, where the long one would wait for each.
            let touch = |&row: &u32| {
                let first = row as usize * width;
                pairs[row as usize][0] ^ i64::from(codes[first] ^ codes[first + width - 1])
            };
            std::hint::black_box(rows.iter().fold(0, |all, row| all ^ touch(row)));
        }
        while let [row, later @ ..] = rows {
            let ([hessian, gradient], mut rest) = (pairs[*row as usize], group.row(*row as usize));
            macro_rules! add {
                ($($code:ident)*) => {$(
                    let bin = &mut bins[*$code as usize];
                    *bin = [bin[0] + hessian, bin[1] + gradient];
                )*};
            }
            while let [a, b, c, d, others @ ..] = rest {
                add!(a b c d);
                rest = others;
            }
            while let [code, others @ ..] = rest {
                add!(code);
                rest = others;
            }
            rows = later;
        }
    }
}

#[derive(Default)]
pub(super) struct Histogram {
    /// By bin, and then by channel. All zero between nodes.
    cells: Vec<i64>,
    channels: usize,
    /// A bit for each bin that a small node fills. All zero between nodes.
    marks: Vec<u64>,
    /// The first `filled_count` are the bins that hold anything, ascending.
    filled: Vec<usize>,
    filled_count: usize,
}

impl Histogram {
    pub(super) fn count(
        &mut self,
        group: &Group,
        rows: &[u32],
        data: &Prepared,
        node: &NodeTargets,
        of_residuals: bool,
    ) {
        self.channels = node.totals.len();
        if self.cells.len() < group.bins * self.channels || self.filled.len() <= group.bins {
            self.cells.resize(self.cells.len().max(group.bins * self.channels), 0);
            self.filled.resize(self.filled.len().max(group.bins + 1), 0);
            self.marks.resize(self.filled.len().div_ceil(64), 0);
        }
        let (cells, width) = (&mut *self.cells, self.channels);
        if group.members.len() == 1 && data.weights.is_empty() {
            return self.count_alone(group, rows, data, node, of_residuals);
        }
        let (weights, channels, residuals) = (&*data.weights, &*node.channels, &*node.residuals);
        let (mut index, weighted) = (0, !weights.is_empty());
        while index < rows.len() {
            let row = rows[index] as usize;
            let weight = if weighted { weights[row] } else { 1 };
            let mut rest = group.row(row);
            match &data.table.targets {
                Targets::Classes { classes, .. } if !of_residuals => {
                    let channel = channels[classes.as_slice()[row] as usize];
                    while let [a, b, c, d, others @ ..] = rest {
                        cells[*a as usize * width + channel] += weight;
                        cells[*b as usize * width + channel] += weight;
                        cells[*c as usize * width + channel] += weight;
                        cells[*d as usize * width + channel] += weight;
                        rest = others;
                    }
                    while let [code, others @ ..] = rest {
                        cells[*code as usize * width + channel] += weight;
                        rest = others;
                    }
                }
                _ => {
                    let (pairs, residual) = (cells.as_chunks_mut::<2>().0, residuals[row]);
                    while let [code, others @ ..] = rest {
                        let pair = &mut pairs[*code as usize];
                        (*pair, rest) = ([pair[0] + weight, pair[1] + residual], others);
                    }
                }
            }
            index += 1;
        }
        if 2 * rows.len() * group.members.len() < group.bins * width {
            self.list_by_rows(group, rows);
        } else {
            self.list_by_cells(group.bins);
        }
    }

    /// The same for one feature and rows of weight 1, as a forest has them, in one short loop.
    fn count_alone(
        &mut self,
        group: &Group,
        mut rows: &[u32],
        data: &Prepared,
        node: &NodeTargets,
        of_residuals: bool,
    ) {
        let (cells, marks, codes, width) =
            (&mut *self.cells, &mut *self.marks, &*group.codes, self.channels);
        let is_large = group.bins > 64 && rows.len() >= group.bins * width;
        macro_rules! each_row {
            (|$row:ident, $bin:ident| $add:expr) => {
                if group.bins <= 64 {
                    let mut word = 0;
                    each_row!(|$row, $bin| $add, word |= 1 << ($bin % 64));
                    marks[0] = word;
                } else if is_large {
                    each_row!(|$row, $bin| $add, ());
                } else {
                    each_row!(|$row, $bin| $add, marks[$bin / 64] |= 1 << ($bin % 64));
                }
            };
            (|$row:ident, $bin:ident| $add:expr, $mark:expr) => {
                while let [row, later @ ..] = rows {
                    let ($row, $bin) = (*row as usize, codes[*row as usize] as usize);
                    $add;
                    $mark;
                    rows = later;
                }
            };
        }
        match &data.table.targets {
            Targets::Classes { classes, .. } if !of_residuals => {
                let (classes, channels) = (&classes[..codes.len()], &*node.channels);
                each_row!(|row, bin| cells[bin * width + channels[classes[row] as usize]] += 1)
            }
            _ => {
                let (pairs, residuals) =
                    (cells.as_chunks_mut::<2>().0, &node.residuals[..codes.len()]);
                each_row!(|row, bin| {
                    let pair = &mut pairs[bin];
                    *pair = [pair[0] + 1, pair[1] + residuals[row]];
                })
            }
        }
        if is_large { self.list_by_cells(group.bins) } else { self.list_marks(group.bins) }
    }

    fn list_by_cells(&mut self, bins: usize) {
        let (cells, filled, mut count, mut bin) = (&*self.cells, &mut *self.filled, 0, 0);
        while bin < bins {
            let (mut cell, mut any) = (bin * self.channels, 0);
            while cell < (bin + 1) * self.channels {
                any |= cells[cell];
                cell += 1;
            }
            filled[count] = bin;
            count += (any != 0) as usize;
            bin += 1;
        }
        self.filled_count = count;
    }

    fn list_by_rows(&mut self, group: &Group, rows: &[u32]) {
        let marks = &mut *self.marks;
        for &row in rows {
            let mut rest = group.row(row as usize);
            while let [code, others @ ..] = rest {
                marks[*code as usize / 64] |= 1 << (*code % 64);
                rest = others;
            }
        }
        self.list_marks(group.bins);
    }

    #[inline(always)]
    fn list_marks(&mut self, bins: usize) {
        let (marks, filled, mut count, mut word) = (&mut *self.marks, &mut *self.filled, 0, 0);
        while word * 64 < bins {
            let mut bits = marks[word];
            marks[word] = 0;
            while bits != 0 {
                filled[count] = word * 64 + bits.trailing_zeros() as usize;
                (bits, count) = (bits & (bits - 1), count + 1);
            }
            word += 1;
        }
        self.filled_count = count;
    }

    /// The cells, and the bins that hold anything.
    pub(super) fn filled(&self) -> (&[i64], &[usize]) {
        (&self.cells, &self.filled[..self.filled_count])
    }

    pub(super) fn clear(&mut self) {
        let (cells, filled) = (&mut *self.cells, &self.filled[..self.filled_count]);
        let mut index = 0;
        // Channel by channel, or the compiler would call `memset` for every short bin.
        while index < self.channels {
            let mut rest = filled;
            while let [bin, others @ ..] = rest {
                cells[*bin * self.channels + index] = 0;
                rest = others;
            }
            index += 1;
        }
    }
}
