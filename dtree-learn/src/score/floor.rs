//! The probabilities that a forest gives the classes that none of its trees votes for.
//!
//! Among thousands of classes those are nearly all, and the same for every row. So a row's outcome
//! lists only the others, and the rows of one forest share a floor.

use std::sync::Arc;

use dtree_model::tree::Prediction;
use dtree_runtime::ensemble::{Head, Link};

/// Up to this many classes, a number for each row and class takes no more room than a list would.
pub(crate) const FEW_CLASSES: usize = 64;

pub(crate) struct Floor {
    /// By class.
    shares: Vec<f32>,
    /// The sum of their squares.
    pub(super) squares: f64,
}

impl Floor {
    /// There is one only for a mean of many classes' shares.
    pub(crate) fn of(head: &Head) -> Option<Arc<Self>> {
        if head.link != Link::Identity || head.base.len() <= FEW_CLASSES {
            return None;
        }
        let shares: Vec<_> = head.base.iter().map(|&base| base.clamp(0.0, 1.0) as f32).collect();
        let squares = shares.iter().map(|&share| f64::from(share) * f64::from(share)).sum();
        Some(Arc::new(Self { shares, squares }))
    }

    /// The shares of a prediction that are not the floor's.
    pub(super) fn above(&self, prediction: &Prediction) -> Prediction {
        let differing = prediction.shares().filter(|&(class, share)| share != self.shares[class]);
        Prediction::Shares(differing.map(|(class, share)| (class as u32, share)).collect())
    }

    /// The reverse.
    pub(super) fn filled(&self, prediction: &Prediction) -> Prediction {
        let mut shares = self.shares.clone();
        for (class, share) in prediction.shares() {
            shares[class] = share;
        }
        Prediction::Shares((0..).zip(shares).collect())
    }

    /// A class that only held-out rows have gets 0.
    pub(super) fn share(&self, class: usize) -> f64 {
        self.shares.get(class).map_or(0.0, |&share| share.into())
    }
}
