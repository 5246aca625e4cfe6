//! An ensemble's settings: the options, and defaults that follow from the table's size.

use dtree_data::Table;
use dtree_model::schema::Task;
use dtree_options::{Algo, Training};

use super::balance;
use crate::fit::rules;
use crate::goal::Goal;
use crate::grow::{BinLimits, Rules};

/// A forest's trees grow no further by default, so that it compiles whatever the rows.
const FOREST_LEAVES: usize = 8_192;
const FOREST_BINS: usize = 1_024;
const LEAST_BOOSTING_BINS: usize = 32;
const MOST_BOOSTING_BINS: usize = 255;

#[derive(Clone, Debug)]
pub(crate) struct Recipe {
    pub algo: Algo,
    pub rules: Rules,
    /// Rules to try as well where a few rows, too few to fill a leaf, hold most of a regression's
    /// variance. There are none if the options settle `min_leaf` or `max_features`.
    pub rules_for_rare_rows: Option<Rules>,
    /// Trees, or the most rounds of boosting.
    pub trees: usize,
    /// Without it, a forest takes bootstrap samples and boosting every row.
    pub subsample: Option<f64>,
    /// By class: the share of its drawn rows that a forest's tree keeps. Empty if it keeps all.
    pub kept_shares: Vec<f64>,
    pub bins: BinLimits,
    pub learning_rate: f64,
    pub l2: f64,
    pub stops_early: bool,
    pub max_bytes: Option<usize>,
    /// Whether the options settle the number of trees, and the learning rate.
    pub is_counted: bool,
    pub is_paced: bool,
}

impl Recipe {
    pub(crate) fn new(training: &Training, table: &Table, goal: &Goal) -> Self {
        let (task, rows, features) =
            (table.schema.task(), table.rows.len(), table.schema.features.len());
        let (mut training, is_forest) = (training.clone(), training.algo == Some(Algo::Forest));
        let stops_early = !is_forest && training.early_stopping != Some(false);
        let is_bounded = stops_early || !is_forest && training.max_bytes.is_some();
        let may_try_rare_rows = stops_early
            && task == Task::Regression
            && training.min_leaf.is_none()
            && training.max_features.is_none();
        // Breiman's choices for classes. Amounts and gradients are noisier, and want larger leaves.
        let votes = is_forest && task == Task::Classification;
        training.max_features.get_or_insert(if votes {
            (features as f64).sqrt().round() as usize
        } else {
            features.div_ceil(2)
        });
        let min_leaf =
            *training.min_leaf.get_or_insert(if votes { 1 } else { (rows / 10).clamp(1, 5) });
        if is_forest && rows / min_leaf.max(1) > FOREST_LEAVES {
            training.max_leaves.get_or_insert(FOREST_LEAVES);
        } else if !is_forest && training.max_depth.is_none() {
            training.max_leaves.get_or_insert(31);
        }
        // The long steps that a small budget forces on boosting need some noise.
        training.subsample =
            training.subsample.or(training.max_bytes.filter(|_| !is_forest).map(|_| 0.6));
        let rules = Rules {
            max_features: training.max_features.map(|count| count.min(features)),
            ..rules(&training, Algo::Cart, task, goal)
        };
        let finest = Rules { min_leaf: 1.0, max_features: Some(features), ..rules.clone() };
        Self {
            algo: if is_forest { Algo::Forest } else { Algo::Boost },
            rules,
            rules_for_rare_rows: may_try_rare_rows.then_some(finest),
            trees: training.trees.unwrap_or(if is_bounded { 1_000 } else { 100 }),
            subsample: training.subsample.filter(|&share| is_forest || share < 1.0),
            // Within a budget the leaves are fitted again, and there the weights do act.
            kept_shares: if is_forest && training.max_bytes.is_none() {
                balance::kept_shares(table)
            } else {
                Vec::new()
            },
            bins: match training.bins {
                Some(bins) => BinLimits::at_most(bins),
                None if is_forest => BinLimits::at_most(FOREST_BINS),
                None => boosting_bins(rows),
            },
            learning_rate: training.learning_rate.unwrap_or(0.1),
            l2: training.l2.unwrap_or(1.0),
            stops_early,
            max_bytes: training.max_bytes,
            is_counted: training.trees.is_some(),
            is_paced: training.learning_rate.is_some(),
        }
    }

    /// What was done, in words, given the trees or rounds that the model has.
    pub(crate) fn describe(&self, count: usize, is_still_gaining: bool) -> String {
        let features = self
            .rules
            .max_features
            .map(|count| format!(", max_features {count}"))
            .unwrap_or_default();
        let leaves =
            self.rules.max_leaves.map(|count| format!(", max_leaves {count}")).unwrap_or_default();
        let share = self.subsample.map(|share| format!(", subsample {share}")).unwrap_or_default();
        let budget =
            self.max_bytes.map(|bytes| format!(", within {bytes} bytes")).unwrap_or_default();
        let asked = (count < self.trees && !self.stops_early)
            .then(|| format!(", and short of the {} asked for", self.trees));
        let budget = budget + &asked.unwrap_or_default();
        let ending = if is_still_gaining {
            format!(", still gaining when it reached trees = {}", self.trees)
        } else if count < self.trees && self.stops_early {
            ", stopped early".into()
        } else {
            String::new()
        };
        let kind = match self.algo {
            Algo::Forest => {
                format!("a forest of {count} by {}", self.rules.criterion.word().replace('_', " "))
            }
            _ => format!(
                "boosting, {} at {}{ending}",
                dtree_model::text::counted(count, "round", "rounds"),
                self.learning_rate,
            ),
        };
        format!("{kind}{leaves}, min_leaf {}{features}{share}{budget}", self.rules.min_leaf)
    }
}

/// Few bins keep boosting from fitting the noise of a small table, so a range has eight rows or
/// more. Values with four rows each are a count or a scale, where any one may be special.
fn boosting_bins(rows: usize) -> BinLimits {
    let bins = |rows_each: usize| (rows / rows_each).clamp(LEAST_BOOSTING_BINS, MOST_BOOSTING_BINS);
    BinLimits { values: bins(4), ranges: bins(8) }
}
