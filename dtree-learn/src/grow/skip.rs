//! Moves rows of weight 1 past a cut in bulk, where a bound proves that no cut among them can beat
//! the best so far. The search stays exact.

use super::impurity::Measure;
use super::presort::{CLASSES, Entry, ROW_BITS, ROW_MASK};
use super::scan::Scan;

/// Entries that are bounded together.
pub(super) const STRIDE: usize = 24;

/// The left side of a cut.
#[derive(Clone, Copy)]
pub(super) struct Side {
    pub sum: i64,
    pub other_sum: i64,
    pub weight: i64,
}

impl<M: Measure> Scan<'_, M> {
    /// The left side after some of the entries `ahead`, if no cut among those exceeds the `bar`.
    #[inline(always)]
    pub(super) fn skip(
        &self,
        ahead: &[Entry],
        left: Side,
        sides: &mut [[i64; 2]],
        bar: f64,
    ) -> Option<Side> {
        if M::RESIDUALS {
            self.skip_amounts(ahead.split_at(STRIDE).0, left, bar)
        } else if let [a, b] = *self.node.classes {
            self.skip_two_classes(ahead.split_at(STRIDE).0, [a, b], sides, bar)
        } else {
            // One row can raise the score only so much.
            let (above, below) = self.fraction(left);
            let count = ((bar - above / below) / self.measure.steepest(self.node.weight)) as usize;
            if count < STRIDE / 2 + self.node.classes.len() {
                return None;
            }
            let moved = &ahead[..count.min(ahead.len())];
            let (sum, other_sum) = self.count_past(moved, sides);
            Some(Side { sum, other_sum, weight: left.weight + moved.len() as i64 })
        }
    }

    #[inline(always)]
    fn fraction(&self, left: Side) -> (f64, f64) {
        self.measure.fraction(left.sum, left.weight, left.other_sum, self.node.weight - left.weight)
    }

    /// Scores are convex, so within a box of left sides they are highest at a corner.
    #[inline(always)]
    fn is_low(&self, corner: Side, bar: f64) -> bool {
        let (above, below) = self.fraction(corner);
        above <= bar * below
    }

    #[inline(always)]
    fn skip_amounts(&self, mut entries: &[Entry], left: Side, bar: f64) -> Option<Side> {
        let (residuals, mut sum, mut rise) = (&*self.node.residuals, 0, 0);
        while let [entry, others @ ..] = entries {
            let residual = residuals[(*entry & ROW_MASK) as usize];
            (sum, rise, entries) = (sum + residual, rise + (residual & !(residual >> 63)), others);
        }
        let side = |added: i64, rows: usize| Side {
            sum: left.sum + added,
            other_sum: left.other_sum - added,
            weight: left.weight + rows as i64,
        };
        let is_low =
            |added: i64| self.is_low(side(added, 0), bar) & self.is_low(side(added, STRIDE), bar);
        if is_low(rise) & is_low(sum - rise) { Some(side(sum, STRIDE)) } else { None }
    }

    #[inline(always)]
    fn skip_two_classes(
        &self,
        mut entries: &[Entry],
        [a, b]: [usize; 2],
        sides: &mut [[i64; 2]],
        bar: f64,
    ) -> Option<Side> {
        let (mut of_b, measure) = (0, self.measure);
        while let [entry, others @ ..] = entries {
            (of_b, entries) =
                (of_b + ((*entry >> ROW_BITS) as usize % CLASSES == b) as i64, others);
        }
        let ([old_a, all_a], [old_b, all_b]) = (sides[a], sides[b]);
        let (new_a, new_b) = (old_a + STRIDE as i64 - of_b, old_b + of_b);
        let side = |a: i64, b: i64| Side {
            sum: measure.term(a) + measure.term(b),
            other_sum: measure.term(all_a - a) + measure.term(all_b - b),
            weight: a + b,
        };
        let is_low = |a: i64, b: i64| self.is_low(side(a, b), bar);
        if !(is_low(old_a, old_b)
            & is_low(new_a, old_b)
            & is_low(old_a, new_b)
            & is_low(new_a, new_b))
        {
            return None;
        }
        (sides[a][0], sides[b][0]) = (new_a, new_b);
        Some(side(new_a, new_b))
    }

    /// Moves the entries left, and returns both sides' sums.
    #[inline(always)]
    fn count_past(&self, entries: &[Entry], sides: &mut [[i64; 2]]) -> (i64, i64) {
        let classes = &*self.node.classes;
        // Eight classes' counts fit one register, where adding to one need not wait for memory.
        let is_packed = classes[classes.len() - 1] < 8;
        for mut rest in entries.chunks(u8::MAX.into()) {
            let mut packed = 0u64;
            while is_packed && let [entry, others @ ..] = rest {
                (packed, rest) = (packed + (1 << ((*entry >> (ROW_BITS - 3)) & 0o70)), others);
            }
            while let [entry, others @ ..] = rest {
                sides[(*entry >> ROW_BITS) as usize % CLASSES][0] += 1;
                rest = others;
            }
            let mut class = 0;
            while packed != 0 {
                sides[class][0] += (packed & 0xff) as i64;
                (packed, class) = (packed >> 8, class + 1);
            }
        }
        let (mut sums, mut rest) = ((0, 0), classes);
        while let [class, others @ ..] = rest {
            let [left, all] = sides[*class];
            (sums, rest) = (
                (sums.0 + self.measure.term(left), sums.1 + self.measure.term(all - left)),
                others,
            );
        }
        sums
    }
}
