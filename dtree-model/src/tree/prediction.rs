//! What a node of a finished tree predicts.

use dtree_runtime::shares::{Threshold, choose};

use super::{Outcome, Stats};
use crate::schema::{FieldType, Key, Number, NumberType, Schema};

/// What a node says of the rows that end there.
#[derive(Clone, Debug, PartialEq)]
pub enum Prediction {
    /// The probability of each class that has any, by ascending index.
    Shares(Vec<(u32, f32)>),
    /// An amount.
    Amount(f64),
}

impl Default for Prediction {
    fn default() -> Self {
        Self::Amount(0.0)
    }
}

impl Prediction {
    /// The rows' own class shares, or their mean.
    pub fn of(stats: &Stats) -> Self {
        match &stats.outcome {
            Outcome::Mean(mean) => Self::Amount(*mean),
            Outcome::Classes(classes) => {
                let shares = classes.iter().map(|class| (class.0, class.1 / stats.weight));
                Self::led_by(stats.majority().map_or(0, |(class, _)| class), shares)
            }
        }
    }

    /// Rounds the shares so that `leader`, which has the largest, is still the likeliest class.
    pub fn led_by(leader: usize, shares: impl Iterator<Item = (u32, f64)>) -> Self {
        let mut shares: Vec<_> = shares.map(|(class, share)| (class, share as f32)).collect();
        let at = shares.partition_point(|share| (share.0 as usize) < leader);
        let earlier = shares[..at].iter().map(|share| share.1.next_up());
        shares[at].1 = earlier.chain(shares[at..].iter().map(|share| share.1)).fold(0.0, f32::max);
        Self::Shares(shares)
    }

    /// Each class that has a probability, with it. An amount has none.
    pub fn shares(&self) -> impl Iterator<Item = (usize, f32)> + Clone {
        let shares = if let Self::Shares(shares) = self { shares.as_slice() } else { &[] };
        shares.iter().map(|&(class, share)| (class as usize, share))
    }

    /// The probability of each of so many classes.
    pub fn all_shares(&self, classes: usize) -> Vec<f32> {
        let mut shares = vec![0.0; classes];
        self.shares().for_each(|(class, share)| shares[class] = share);
        shares
    }

    /// The probability of one class, or the amount.
    pub fn score(&self, class: usize) -> f64 {
        match self {
            Self::Amount(amount) => *amount,
            Self::Shares(shares) => {
                let found = shares.binary_search_by_key(&class, |share| share.0 as usize);
                found.map_or(0.0, |at| shares[at].1.into())
            }
        }
    }

    /// The index of the class that it answers.
    pub fn class(&self, threshold: Option<Threshold>) -> usize {
        choose(self.shares(), threshold)
    }

    /// What it answers, as a key of the target's type.
    pub fn answer(&self, schema: &Schema, threshold: Option<Threshold>) -> Key {
        match (self, &schema.target.ty) {
            (Self::Amount(amount), FieldType::Number(ty)) => {
                // As a cast does, this takes an `f32` past its range to an infinity.
                let amount = if *ty == NumberType::F32 {
                    Number::F32(*amount as f32)
                } else {
                    Number::F64(*amount)
                };
                ty.key(amount).unwrap_or_default()
            }
            _ => schema.classes[self.class(threshold)],
        }
    }
}
