//! Counts a node's rows into the bins of one group of features.

use super::Prepared;
use super::bins::{Codes, Group};
use super::targets::NodeTargets;
use dtree_data::Targets;
use dtree_runtime::simd::prefetch;

/// The codes of a larger table do not stay in the second cache.
const CACHED_CODES: usize = 1 << 20;
/// Its rows are fetched this far ahead.
const ROWS_AHEAD: usize = 16;

/// Adds each row's pair to its bins.
pub(super) fn count_pairs(
    group: &Group,
    mut rows: &[u32],
    pairs: &[[i64; 2]],
    bins: &mut [[i64; 2]],
) {
    let (codes, width) = (group.codes.as_slice(), group.members.len());
    let is_scattered = codes.len() > CACHED_CODES && rows.len() < pairs.len();
    while let [row, later @ ..] = rows {
        if is_scattered && later.len() > ROWS_AHEAD {
            let ahead = later[ROWS_AHEAD] as usize;
            prefetch(&pairs[ahead]);
            prefetch(&codes[ahead * width]);
            prefetch(&codes[(ahead + 1) * width - 1]);
        }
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
    #[inline(always)]
    fn make_room(&mut self, bins: usize, channels: usize) {
        self.channels = channels;
        if self.cells.len() < bins * channels || self.filled.len() <= bins {
            self.cells.resize(self.cells.len().max(bins * channels), 0);
            self.filled.resize(self.filled.len().max(bins + 1), 0);
            self.marks.resize(self.filled.len().div_ceil(64), 0);
        }
    }
    pub(super) fn count(
        &mut self,
        group: &Group,
        rows: &[u32],
        data: &Prepared,
        node: &NodeTargets,
        of_residuals: bool,
    ) {
        self.make_room(group.bins, node.totals.len());
        let (cells, width) = (&mut *self.cells, self.channels);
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

    /// The same for one feature that is kept apart.
    pub(super) fn count_alone(
        &mut self,
        Codes { member, codes, stride }: Codes,
        node: &NodeTargets,
        of_residuals: bool,
    ) {
        let (bins, width, mut draws) = (member.missing_bin() + 1, node.totals.len(), node.draws());
        self.make_room(bins, width);
        let (cells, marks, is_large) =
            (&mut *self.cells, &mut *self.marks, bins > 64 && 2 * draws.len() >= bins * width);
        macro_rules! each_draw {
            (|$draw:ident, $bin:ident| $add:expr) => {
                if bins <= 64 {
                    let mut word = 0;
                    each_draw!(|$draw, $bin| $add, word |= 1 << ($bin % 64));
                    marks[0] = word;
                } else if is_large {
                    each_draw!(|$draw, $bin| $add, {});
                } else {
                    each_draw!(|$draw, $bin| $add, marks[$bin / 64] |= 1 << ($bin % 64));
                }
            };
            (|$draw:ident, $bin:ident| $add:expr, $mark:expr) => {
                while let [$draw, later @ ..] = draws {
                    let $bin = codes[$draw.row as usize * stride] as usize;
                    $add;
                    $mark;
                    draws = later;
                }
            };
        }
        if of_residuals {
            let pairs = cells.as_chunks_mut::<2>().0;
            each_draw!(|draw, bin| {
                let pair = &mut pairs[bin];
                *pair = [pair[0] + draw.sums[0], pair[1] + draw.sums[1]];
            });
        } else {
            each_draw!(|draw, bin| cells[bin * width + draw.channel as usize] += draw.sums[0]);
        }
        if is_large { self.list_by_cells(bins) } else { self.list_marks(bins) }
    }

    fn list_by_cells(&mut self, bins: usize) {
        let (cells, filled, mut count, mut bin) = (&*self.cells, &mut *self.filled, 0, 0);
        while self.channels == 2 && bin < bins {
            filled[count] = bin;
            (count, bin) = (count + (cells[2 * bin + 1] | cells[2 * bin] != 0) as usize, bin + 1);
        }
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
        // A short stretch is cleared faster whole.
        if let &[first, .., last] = filled
            && (last - first) * self.channels <= 64 + 4 * filled.len() * self.channels
        {
            return cells[first * self.channels..(last + 1) * self.channels].fill(0);
        }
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
