//! What training counted at each node.

use dtree_runtime::shares::Threshold;

use super::{NodeId, Prediction, Tree};

crate::words! {
    /// What a split should improve.
    Criterion {
        /// Information gain, in bits.
        Entropy = "entropy",
        /// Information gain over the entropy of the children's sizes.
        GainRatio = "gain_ratio",
        /// The chance that two rows differ in class.
        Gini = "gini",
        /// The mean squared distance from the mean.
        SquaredError = "squared_error",
    }
}

/// The training rows that reached one node.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stats {
    /// How many there were, or their total weight.
    pub weight: f64,
    /// Their entropy, Gini impurity or mean squared error.
    pub impurity: f64,
    /// Their targets.
    pub outcome: Outcome,
}

/// The targets of a node's rows.
#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    /// The weight of each class that occurs, by ascending index.
    Classes(Vec<(u32, f64)>),
    /// The mean.
    Mean(f64),
}

impl Default for Outcome {
    fn default() -> Self {
        Self::Mean(0.0)
    }
}

impl Stats {
    /// The weight of each class that occurs. Regression has none.
    pub fn classes(&self) -> &[(u32, f64)] {
        match &self.outcome {
            Outcome::Classes(classes) => classes,
            Outcome::Mean(_) => &[],
        }
    }

    /// The heaviest class and its weight; of equals, the first.
    pub fn majority(&self) -> Option<(usize, f64)> {
        let heaviest =
            self.classes().iter().reduce(|best, class| if class.1 > best.1 { class } else { best });
        heaviest.map(|&(class, weight)| (class as usize, weight))
    }

    /// The weight of the rows outside the majority, or their squared error.
    pub fn loss(&self) -> f64 {
        self.majority().map_or(self.risk(), |(_, right)| self.weight - right)
    }

    /// The same if they get another prediction.
    pub fn loss_of(&self, prediction: &Prediction, threshold: Option<Threshold>) -> f64 {
        match &self.outcome {
            Outcome::Mean(mean) => {
                self.risk()
                    + self.weight * (mean - prediction.score(0)) * (mean - prediction.score(0))
            }
            Outcome::Classes(classes) => {
                let answer = prediction.class(threshold);
                self.weight
                    - classes
                        .iter()
                        .find(|class| class.0 as usize == answer)
                        .map_or(0.0, |class| class.1)
            }
        }
    }

    /// The impurity times the weight: the cost that `alpha` trades against leaves.
    pub fn risk(&self) -> f64 {
        self.weight * self.impurity
    }

    /// Whether the rows all have one target.
    pub fn is_pure(&self) -> bool {
        self.impurity == 0.0
    }
}

impl Tree<Stats> {
    /// The sum of its leaves' [`Stats::loss`].
    pub fn loss(&self) -> f64 {
        self.nodes.iter().filter(|node| node.split.is_none()).map(|node| node.value.loss()).sum()
    }

    /// The impurity that a node's split removes, in total weight.
    pub fn decrease(&self, id: NodeId) -> f64 {
        let (node, risk) = (&self[id], self[id].value.risk());
        let decrease = node.children().fold(risk, |rest, child| rest - self[child].value.risk());
        // What rounding leaves of a useless split must not count as a gain.
        if node.split.is_some() && decrease > risk * 1e-12 { decrease } else { 0.0 }
    }

    /// The tests that a training row meets, on average.
    pub fn mean_tests(&self) -> f64 {
        let tested = self.nodes.iter().filter(|node| node.split.is_some());
        tested.fold(0.0, |sum, node| sum + node.value.weight) / self.nodes[0].value.weight
    }

    /// Adds each split's [`Self::decrease`] to its feature's total.
    pub fn add_decreases(&self, totals: &mut [f64]) {
        for id in self.ids() {
            self[id].split.iter().for_each(|split| totals[split.feature] += self.decrease(id));
        }
    }
}
