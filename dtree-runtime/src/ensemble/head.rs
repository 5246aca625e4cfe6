//! From the values of a row's leaves to its answer.

use super::elementary::{exp, ln_1p};
use crate::shares::{Threshold, choose};

/// What turns raw scores into an amount, or into probabilities.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    /// The scores are the amount, or the probabilities, already.
    Identity,
    /// 1 / (1 + e⁻ˣ) of each score.
    Logistic,
    /// Each score's eˣ, over the sum of those.
    Softmax,
    /// eˣ.
    Exp,
    /// ln(1 + eˣ).
    Softplus,
    /// x · |x|.
    SignedSquare,
    /// 1 for the class that is answered, and 0 for the others.
    Step,
}

/// How an ensemble adds up its trees, and what the sums mean.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Head<'a> {
    /// For each score, what it is without any tree.
    pub base: &'a [f64],
    /// Whether every step of the sum is rounded to `f32`.
    pub is_narrow: bool,
    /// With these, a score is `sum / divisor * factor + base`. Without, the sum starts at the base.
    pub divisor_and_factor: Option<[f64; 2]>,
    /// What follows.
    pub link: Link,
    /// What a raw score is multiplied by for the link.
    pub link_scale: f64,
    /// Where one score serves two classes: the class that it speaks for, and the raw score above
    /// which that is the likelier.
    pub cut: Option<(usize, f64)>,
    /// The classes in the order in which they win a tie, or none if that is their own.
    pub precedence: &'a [usize],
    /// The threshold, if the likeliest class is not always the answer.
    pub threshold: Option<Threshold>,
}

impl Head<'_> {
    #[inline(always)]
    fn rounded(&self, value: f64) -> f64 {
        if self.is_narrow { value as f32 as f64 } else { value }
    }

    /// What each score's sum starts at.
    #[inline]
    pub(super) fn starts(&self) -> impl Iterator<Item = f64> {
        self.base.iter().map(|&base| if self.divisor_and_factor.is_some() { 0.0 } else { base })
    }

    /// Readies one row's scores for [`Self::add`].
    #[inline]
    pub fn start(&self, scores: &mut [f64]) {
        scores.iter_mut().zip(self.starts()).for_each(|(score, start)| *score = start);
    }

    /// Adds a leaf's value to a score. Trees come in their order.
    #[inline(always)]
    pub fn add(&self, score: &mut f64, value: f64) {
        *score = self.rounded(*score + value);
    }

    /// Makes the sums raw scores.
    #[inline]
    pub fn finish(&self, scores: &mut [f64]) {
        let Some([divisor, factor]) = self.divisor_and_factor else { return };
        for (score, base) in scores.iter_mut().zip(self.base) {
            *score = self.rounded(self.rounded(self.rounded(*score / divisor) * factor) + base);
        }
    }

    /// What a change in a sum does to the raw score.
    #[inline]
    pub fn scaled(&self, change: f64) -> f64 {
        self.divisor_and_factor.map_or(change, |[divisor, factor]| change / divisor * factor)
    }

    /// One score through the link.
    #[inline]
    pub fn amount(&self, raw: f64) -> f64 {
        let x = raw * self.link_scale;
        match self.link {
            Link::Identity | Link::Softmax | Link::Step => x + 0.0,
            Link::Logistic => 1.0 / (1.0 + exp(-x)),
            Link::Exp => exp(x),
            Link::Softplus => x.max(0.0) + ln_1p(exp(-x.abs())),
            Link::SignedSquare => x * x.abs() + 0.0,
        }
    }

    /// The same for a target of type `f32`. As with keys, there is only one zero.
    #[inline]
    pub fn narrow_amount(&self, raw: f64) -> f32 {
        self.amount(raw) as f32 + 0.0
    }

    #[inline]
    fn likeliest(&self, raw: &[f64]) -> usize {
        match (self.cut, raw) {
            (Some((class, cut)), [score]) => class ^ usize::from(*score <= cut),
            _ => {
                let classes = (0..raw.len())
                    .map(|place| self.precedence.get(place).copied().unwrap_or(place));
                let scores =
                    classes.map(|class| (class, raw.get(class).copied().unwrap_or(f64::MIN)));
                scores.fold((0, f64::MIN), |best, each| if each.1 > best.1 { each } else { best }).0
            }
        }
    }

    /// Fills in each class's probability.
    #[inline]
    pub fn probabilities(&self, raw: &[f64], shares: &mut [f32]) {
        let likeliest = self.likeliest(raw);
        let top = raw.get(likeliest).copied().unwrap_or(0.0);
        let odds = |score: &f64| exp((score - top) * self.link_scale);
        let total: f64 = if self.link == Link::Softmax { raw.iter().map(odds).sum() } else { 1.0 };
        for (class, share) in shares.iter_mut().enumerate() {
            let probability = match (self.link, self.cut, raw) {
                (Link::Step, ..) => f64::from(class == likeliest),
                (_, Some((own, _)), [score]) if own == class => self.amount(*score),
                (Link::Logistic, Some(_), [score]) => self.amount(-score),
                (_, Some(_), [score]) => 1.0 - self.amount(*score),
                (Link::Softmax, ..) => raw.get(class).map_or(0.0, odds) / total,
                _ => raw.get(class).map_or(0.0, |&score| self.amount(score)),
            };
            *share = probability.clamp(0.0, 1.0) as f32 + 0.0;
        }
        // Rounding must not let another class draw level with the one that the scores chose.
        let lead = shares.get(likeliest).copied().unwrap_or(0.0);
        for (class, share) in shares.iter_mut().enumerate() {
            *share = share.min(if class < likeliest { lead.next_down().max(0.0) } else { lead });
        }
    }

    /// The index of the class to answer. `shares` is room for a probability for each.
    #[inline]
    pub fn class(&self, raw: &[f64], shares: &mut [f32]) -> usize {
        if self.threshold.is_none() {
            return self.likeliest(raw);
        }
        self.probabilities(raw, shares);
        choose(shares.iter().copied().enumerate(), self.threshold)
    }
}
