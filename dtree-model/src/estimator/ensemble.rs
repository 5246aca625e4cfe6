use dtree_runtime::ensemble::{Head, Link};
use dtree_runtime::shares::Threshold;

use crate::tree::Prediction;

/// How several trees make one answer. The fields mean what those of the runtime's [`Head`] do.
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "the head describes them")]
pub struct Ensemble {
    /// By tree: the score that its amounts add to. Shares add to their classes' scores.
    pub scores: Vec<usize>,
    pub base: Vec<f64>,
    pub is_narrow: bool,
    pub divisor_and_factor: Option<[f64; 2]>,
    pub link: Link,
    pub link_scale: f64,
    pub cut: Option<(usize, f64)>,
    pub precedence: Vec<usize>,
}

impl Ensemble {
    /// Trees that add to these scores in `f64`, from the base on.
    pub fn sum(scores: Vec<usize>, base: Vec<f64>, link: Link) -> Self {
        Self {
            scores,
            base,
            is_narrow: false,
            divisor_and_factor: None,
            link,
            link_scale: 1.0,
            cut: None,
            precedence: Vec::new(),
        }
    }

    /// The head that answers by this threshold.
    pub fn head(&self, threshold: Option<Threshold>) -> Head<'_> {
        let Self { is_narrow, divisor_and_factor, link, link_scale, cut, .. } = *self;
        Head {
            base: &self.base,
            is_narrow,
            divisor_and_factor,
            link,
            link_scale,
            cut,
            precedence: &self.precedence,
            threshold,
        }
    }

    /// Adds a leaf of a tree whose amounts go to the score `own`.
    #[inline]
    pub fn add(head: &Head, leaf: &Prediction, own: usize, scores: &mut [f64]) {
        match leaf {
            Prediction::Amount(amount) => head.add(&mut scores[own], *amount),
            shares => shares
                .shares()
                .for_each(|(class, share)| head.add(&mut scores[class], share.into())),
        }
    }

    /// What some raw scores predict, for so many classes.
    pub fn prediction(head: &Head, raw: &[f64], classes: usize) -> Prediction {
        if classes == 0 {
            return Prediction::Amount(head.amount(raw[0]));
        }
        let mut shares = vec![0.0; classes];
        head.probabilities(raw, &mut shares);
        Prediction::Shares((0..).zip(shares).collect())
    }
}
