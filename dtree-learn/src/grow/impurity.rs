//! Impurity, and the scores by which splits are compared.
//!
//! With class weights cₖ in a side of weight w, the side's total impurity is w − Σcₖ²/w for Gini,
//! and w·log w − Σ cₖ·log cₖ for entropy. With residuals that sum to s, its squared error is a
//! constant less s²/w. So each side has a *sum* that moving one row changes by one term, and a
//! *score* that rises as its impurity falls.

use dtree_options::Criterion;

/// The Gini impurity or entropy of these weights.
pub(super) fn impurity(
    criterion: Criterion,
    weights: impl Iterator<Item = f64>,
    total: f64,
) -> f64 {
    let term = |weight: f64| match criterion {
        Criterion::Gini => weight * (total - weight) / (total * total),
        _ => weight / total * libm::log2(total / weight),
    };
    weights.fold(0.0, |sum, weight| sum + term(weight))
}

pub(super) trait Measure: Copy + Sync {
    /// Whether a side's sum is of its residuals, instead of a term for each class.
    const RESIDUALS: bool = false;

    /// Whether only weighted rows use it, so that the code that skips others need not be compiled.
    const IS_FOR_WEIGHTS: bool = false;

    /// The part of a side's weight that `min_leaf` counts.
    #[inline(always)]
    fn rows(self, weight: i64) -> i64 {
        weight
    }

    /// What a side would predict, from its residuals or from the weight of one class.
    #[inline(always)]
    fn mean(self, sum: i64, weight: i64) -> f64 {
        sum as f64 / weight as f64
    }

    /// A class's part of a side's sum.
    #[inline(always)]
    fn term(self, _weight: i64) -> i64 {
        0
    }

    /// How much the term rises when `added` joins `weight`.
    #[inline(always)]
    fn rise(self, weight: i64, added: i64) -> i64 {
        self.term(weight + added) - self.term(weight)
    }

    /// The most that moving one row of weight 1 can raise a split's score, in a node of this weight.
    fn steepest(self, _weight: i64) -> f64 {
        f64::INFINITY
    }

    /// One side's score.
    fn score(self, sum: i64, weight: i64) -> f64;

    /// Two sides' score as a fraction, so that a scan need not divide.
    #[inline(always)]
    fn fraction(self, left_sum: i64, left: i64, right_sum: i64, right: i64) -> (f64, f64) {
        (self.score(left_sum, left) + self.score(right_sum, right), 1.0)
    }
}

/// Gini, for whole weights that total less than 2³¹.
#[derive(Clone, Copy)]
pub(super) struct Gini;

impl Measure for Gini {
    #[inline(always)]
    fn term(self, weight: i64) -> i64 {
        weight * weight
    }

    #[inline(always)]
    fn rise(self, weight: i64, added: i64) -> i64 {
        (2 * weight + added) * added
    }

    fn steepest(self, _weight: i64) -> f64 {
        2.0
    }

    fn score(self, sum: i64, weight: i64) -> f64 {
        sum as f64 / weight as f64
    }

    #[inline(always)]
    fn fraction(self, left_sum: i64, left: i64, right_sum: i64, right: i64) -> (f64, f64) {
        let (left, right) = (left as f64, right as f64);
        (left_sum as f64 * right + right_sum as f64 * left, left * right)
    }
}

/// Gini for any weights, with terms scaled to fit.
#[derive(Clone, Copy)]
pub(super) struct ScaledGini(pub f64);

impl Measure for ScaledGini {
    const IS_FOR_WEIGHTS: bool = true;

    fn term(self, weight: i64) -> i64 {
        (weight as f64 * weight as f64 * self.0) as i64
    }

    fn score(self, sum: i64, weight: i64) -> f64 {
        Gini.score(sum, weight)
    }
}

/// Entropy for any weights, with terms scaled to fit. The logarithm is the same on every host.
#[derive(Clone, Copy)]
pub(super) struct Entropy(pub f64);

impl Entropy {
    pub(super) fn up_to(total: i64) -> Self {
        Self(libm::scalbn(1.0, 55 - total.ilog2() as i32))
    }
}

impl Measure for Entropy {
    const IS_FOR_WEIGHTS: bool = true;

    fn term(self, weight: i64) -> i64 {
        if weight == 0 { 0 } else { (weight as f64 * libm::log2(weight as f64) * self.0) as i64 }
    }

    fn score(self, sum: i64, weight: i64) -> f64 {
        (sum - self.term(weight)) as f64
    }
}

/// [`Entropy`]'s terms for whole weights, looked up.
#[derive(Clone, Copy)]
pub(super) struct EntropyTable<'a>(pub &'a [i64]);

impl Measure for EntropyTable<'_> {
    #[inline(always)]
    fn term(self, weight: i64) -> i64 {
        self.0[weight as usize]
    }

    fn steepest(self, weight: i64) -> f64 {
        (self.term(weight) - self.term(weight - 1)) as f64 * 1.001
    }

    #[inline(always)]
    fn score(self, sum: i64, weight: i64) -> f64 {
        (sum - self.0[weight as usize]) as f64
    }

    #[inline(always)]
    fn fraction(self, left_sum: i64, left: i64, right_sum: i64, right: i64) -> (f64, f64) {
        ((left_sum - self.0[left as usize] + right_sum - self.0[right as usize]) as f64, 1.0)
    }
}

#[derive(Clone, Copy)]
pub(super) struct SquaredError;

impl Measure for SquaredError {
    const RESIDUALS: bool = true;

    fn score(self, sum: i64, weight: i64) -> f64 {
        sum as f64 * sum as f64 / weight as f64
    }

    #[inline(always)]
    fn fraction(self, left_sum: i64, left: i64, right_sum: i64, right: i64) -> (f64, f64) {
        let (left_sum, left, right_sum, right) =
            (left_sum as f64, left as f64, right_sum as f64, right as f64);
        (left_sum * left_sum * right + right_sum * right_sum * left, left * right)
    }
}

/// Boosting's gain. A weight is a hessian, with a count of rows in its low bits.
#[derive(Clone, Copy)]
pub(super) struct Newton {
    pub l2: f64,
    pub count_mask: i64,
}

impl Measure for Newton {
    const RESIDUALS: bool = true;

    #[inline(always)]
    fn rows(self, weight: i64) -> i64 {
        weight & self.count_mask
    }

    #[inline(always)]
    fn mean(self, sum: i64, weight: i64) -> f64 {
        sum as f64 / (weight as f64 + self.l2)
    }

    fn score(self, sum: i64, weight: i64) -> f64 {
        sum as f64 * self.mean(sum, weight)
    }

    #[inline(always)]
    fn fraction(self, left_sum: i64, left: i64, right_sum: i64, right: i64) -> (f64, f64) {
        let (left_sum, left, right_sum, right) =
            (left_sum as f64, left as f64 + self.l2, right_sum as f64, right as f64 + self.l2);
        (left_sum * left_sum * right + right_sum * right_sum * left, left * right)
    }
}

/// For refitting a split: a row's residual is how much better off it is in one subtree than in the
/// other. Either side may take either subtree.
#[derive(Clone, Copy)]
pub(super) struct Preference;

impl Measure for Preference {
    const RESIDUALS: bool = true;

    /// Preferences say nothing of a monotone constraint, so every split counts as level.
    fn mean(self, _sum: i64, _weight: i64) -> f64 {
        0.0
    }

    fn score(self, sum: i64, _weight: i64) -> f64 {
        sum.abs() as f64
    }

    #[inline(always)]
    fn fraction(self, left_sum: i64, _left: i64, right_sum: i64, _right: i64) -> (f64, f64) {
        ((left_sum - right_sum).abs() as f64, 1.0)
    }
}
