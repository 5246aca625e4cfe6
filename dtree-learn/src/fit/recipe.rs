//! From options to a recipe: each algorithm is a preset, which the other options override.

use std::fmt;

use crate::goal::Goal;
use crate::grow::Rules;
use dtree_data::Table;
use dtree_options::Smoothing;
use dtree_options::Training;

use dtree_model::text::rounded;
use dtree_options::Algo;
use dtree_options::Alpha;
use dtree_options::Criterion;
use dtree_options::Prune;
use dtree_options::SplitShape;
use dtree_options::Task;

/// With fewer rows, held-out rows say too little to prune by, so the default is not to.
const ROWS_TO_CROSS_VALIDATE: usize = 30;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Pruning {
    None,
    Alpha(f64),
    LeafCost(f64),
    CrossValidated {
        one_se: bool,
    },
    /// At the alpha that scores best on the validation file.
    Validated {
        one_se: bool,
    },
    ErrorBased(f64),
    ReducedError,
}

impl Pruning {
    pub(super) fn is_one_se(self) -> bool {
        matches!(self, Self::CrossValidated { one_se: true } | Self::Validated { one_se: true })
    }
}

/// Everything that decides a tree, besides the rows.
#[derive(Clone, Debug)]
pub(crate) struct Recipe {
    pub algo: Algo,
    pub rules: Rules,
    pub pruning: Pruning,
    /// The effort of the search, if there is one.
    pub effort: Option<f64>,
    pub max_bytes: Option<usize>,
    pub smoothing: Smoothing,
    /// For its description.
    pub folds: usize,
}

impl Recipe {
    /// The recipes to choose among. There may be several for `algo = "auto"`, and, if no algorithm
    /// or pruning is named, for a regression or a goal that needs probabilities.
    pub(crate) fn all(settings: &Training, table: &Table, goal: &Goal) -> Vec<Self> {
        let (task, rows) = (table.schema.task(), table.rows.len());
        let named = Self::new(settings, table, goal);
        let is_open = settings.algo.is_none()
            && settings.pruners().next().is_none()
            && named.pruning != Pruning::None;
        if !is_open && settings.algo != Some(Algo::Auto) {
            return vec![named];
        }
        let variant = |change: &dyn Fn(&mut Training)| {
            let mut settings = settings.clone();
            (settings.smoothing, settings.algo) = (Some(settings.smoothing()), None);
            change(&mut settings);
            Self::new(&settings, table, goal)
        };
        let cart = |criterion| variant(&|settings| _ = settings.criterion.get_or_insert(criterion));
        let by_estimated_error = |criterion| {
            variant(&|settings| {
                (settings.criterion, settings.confidence) = (Some(criterion), Some(0.1))
            })
        };
        let c45_by_gain = variant(&|settings| {
            (settings.algo, settings.criterion) = (Some(Algo::C45), Some(Criterion::Entropy));
            (settings.split, settings.confidence) = (Some(SplitShape::Subset), Some(0.01));
            settings.min_leaf.get_or_insert(1);
        });
        match task {
            // Noisy amounts want large leaves, and exact ones, such as a calibration, small ones.
            Task::Regression if settings.min_leaf.is_none() && named.effort.is_none() => {
                [1, 10, 25].map(|rows| variant(&|settings| settings.min_leaf = Some(rows))).into()
            }
            Task::Regression => vec![cart(Criterion::SquaredError)],
            // Probabilities want larger leaves than answers do.
            Task::Classification
                if goal.needs_probabilities()
                    && rows >= ROWS_TO_CROSS_VALIDATE
                    && settings.min_leaf.is_none()
                    && named.effort.is_none() =>
            {
                let with_leaves = |rows| {
                    variant(&|settings| {
                        (settings.min_leaf, settings.criterion) =
                            (Some(rows), settings.criterion.or(Some(Criterion::Entropy)))
                    })
                };
                [1, 10, 50].map(with_leaves).into()
            }
            Task::Classification
                if is_open || goal.needs_probabilities() || rows < ROWS_TO_CROSS_VALIDATE =>
            {
                vec![cart(Criterion::Entropy)]
            }
            Task::Classification => vec![
                variant(&|settings| settings.algo = Some(Algo::C45)),
                c45_by_gain,
                by_estimated_error(Criterion::Entropy),
                by_estimated_error(Criterion::GainRatio),
            ],
        }
    }

    fn new(settings: &Training, table: &Table, goal: &Goal) -> Self {
        let (task, rows) = (table.schema.task(), table.rows.len());
        let algo = settings.algo.filter(|&algo| algo != Algo::Auto).unwrap_or(Algo::Cart);
        let effort = (settings.optimize == Some(true)).then(|| settings.effort.unwrap_or(1.0));
        let cross_validated = Pruning::CrossValidated { one_se: settings.one_se == Some(true) };
        let pruning =
            match (settings.alpha, settings.leaf_cost, settings.confidence, settings.prune) {
                (Some(Alpha::Fixed(alpha)), ..) => Pruning::Alpha(alpha),
                (Some(Alpha::Cv), ..) => cross_validated,
                (Some(Alpha::Validation), ..) => {
                    Pruning::Validated { one_se: settings.one_se == Some(true) }
                }
                (_, Some(cost), ..) => Pruning::LeafCost(cost),
                (.., Some(confidence), _) => Pruning::ErrorBased(confidence),
                (.., Some(Prune::None)) => Pruning::None,
                (.., Some(Prune::ReducedError)) => Pruning::ReducedError,
                _ if algo == Algo::C45 => Pruning::ErrorBased(0.25),
                _ if algo == Algo::Id3
                    || rows < ROWS_TO_CROSS_VALIDATE && settings.one_se != Some(true) =>
                {
                    Pruning::None
                }
                _ => cross_validated,
            };
        let smoothing =
            if task == Task::Regression { Smoothing::Fixed(0.0) } else { settings.smoothing() };
        let (rules, folds) = (rules(settings, algo, task, goal), settings.folds.unwrap_or(10));
        Self { algo, rules, pruning, effort, max_bytes: settings.max_bytes, smoothing, folds }
    }
}

/// An algorithm's rules of growth, as the options override them.
pub(crate) fn rules(settings: &Training, algo: Algo, task: Task, goal: &Goal) -> Rules {
    let criterion = match (algo, task) {
        (_, Task::Regression) => Criterion::SquaredError,
        (Algo::Id3, _) => Criterion::Entropy,
        (Algo::C45, _) => Criterion::GainRatio,
        _ => Criterion::Gini,
    };
    Rules {
        criterion: settings.criterion.unwrap_or(criterion),
        shape: settings.split.unwrap_or(if algo == Algo::Cart {
            SplitShape::Subset
        } else {
            SplitShape::Multiway
        }),
        quinlan: algo == Algo::C45,
        // ID3 stops where nothing gains. CART goes on, as a useless split may open a good one.
        epsilon: settings.epsilon.unwrap_or(if algo == Algo::Id3 {
            f64::MIN_POSITIVE
        } else {
            0.0
        }),
        min_impurity: settings.min_impurity.unwrap_or(0.0),
        min_split: settings.min_split.unwrap_or(2) as f64,
        min_leaf: settings.min_leaf.unwrap_or(if algo == Algo::C45 { 2 } else { 1 }) as f64,
        max_depth: settings.max_depth.unwrap_or(usize::MAX),
        max_leaves: settings.max_leaves,
        max_features: None,
        monotone: goal.monotone.clone(),
        positive: goal.positive.unwrap_or(0),
    }
}

impl fmt::Display for Recipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} by {}", self.algo.word(), self.rules.criterion.word().replace('_', " "))?;
        if (self.rules.shape == SplitShape::Subset) != (self.algo == Algo::Cart)
            || self.rules.shape == SplitShape::OneVsRest
        {
            write!(f, ", {} splits", self.rules.shape.word().replace('_', "-"))?;
        }
        if self.rules.min_leaf != if self.rules.quinlan { 2.0 } else { 1.0 } {
            write!(f, ", min_leaf {}", self.rules.min_leaf)?;
        }

        match self.pruning {
            Pruning::None => write!(f, ", unpruned"),
            Pruning::Alpha(alpha) => write!(f, ", pruned at alpha {}", rounded(alpha)),
            Pruning::LeafCost(cost) => write!(f, ", pruned at a leaf cost of {}", rounded(cost)),
            Pruning::CrossValidated { .. } => {
                write!(f, ", pruned by {}-fold cross-validation", self.folds)
            }
            Pruning::Validated { .. } => write!(f, ", pruned by the validation file"),
            Pruning::ErrorBased(confidence) => write!(f, ", pruned at confidence {confidence}"),
            Pruning::ReducedError => write!(f, ", pruned on held-out rows"),
        }?;

        self.max_bytes.map_or(Ok(()), |bytes| write!(f, ", within {bytes} bytes"))
    }
}
