//! What the trees of a forest that were grown without a row say of it.

use std::collections::BTreeMap;

use dtree_model::estimator::Ensemble;
use dtree_model::tree::Prediction;
use dtree_runtime::ensemble::Head;

use crate::fit::Fitter;
use crate::score::{FEW_CLASSES, Floor, Outcomes};

pub(super) struct Votes<'a> {
    head: Head<'a>,
    /// By row: the trees that have voted.
    counts: Vec<u32>,
    sums: Sums,
}

enum Sums {
    /// By row, and then by score.
    All(Vec<f64>),
    /// By row, for those of many classes that have a vote.
    Voted(Vec<BTreeMap<usize, f64>>),
}

impl<'a> Votes<'a> {
    pub(super) fn new(rows: usize, head: Head<'a>) -> Self {
        let sums = match head.base.len() {
            scores @ ..=FEW_CLASSES => Sums::All(vec![0.0; rows * scores]),
            _ => Sums::Voted(vec![BTreeMap::new(); rows]),
        };
        Self { head, counts: vec![0; rows], sums }
    }

    #[inline]
    pub(super) fn add(&mut self, row: u32, leaf: &Prediction) {
        let row = row as usize;
        self.counts[row] += 1;
        match &mut self.sums {
            Sums::All(sums) => {
                let scores = self.head.base.len();
                Ensemble::add(&self.head, leaf, 0, &mut sums[row * scores..][..scores]);
            }
            Sums::Voted(sums) => {
                for (class, share) in leaf.shares() {
                    self.head.add(sums[row].entry(class).or_default(), share.into());
                }
            }
        }
    }

    fn copy_sums(&self, row: usize, raw: &mut [f64]) {
        match &self.sums {
            Sums::All(sums) => raw.copy_from_slice(&sums[row * raw.len()..][..raw.len()]),
            Sums::Voted(sums) => {
                raw.fill(0.0);
                for (&class, &sum) in &sums[row] {
                    raw[class] = sum;
                }
            }
        }
    }

    /// Each row that has a vote, predicted by the mean of its votes.
    pub(super) fn outcomes<'t>(&self, fitter: Fitter<'t>) -> Outcomes<'t> {
        let mut outcomes = Outcomes::new(fitter.data.table, fitter.goal.positive);
        let floor = Floor::of(&self.head);
        let mut raw = vec![0.0; self.head.base.len()];
        for (row, &count) in self.counts.iter().enumerate().filter(|(_, count)| **count > 0) {
            let head = Head {
                divisor_and_factor: self
                    .head
                    .divisor_and_factor
                    .map(|[_, factor]| [count.into(), factor]),
                threshold: fitter.goal.answer_rule(),
                ..self.head
            };
            self.copy_sums(row, &mut raw);
            head.finish(&mut raw);
            outcomes.push_scores(row as u32, &head, &raw, floor.as_ref());
        }
        outcomes
    }
}
