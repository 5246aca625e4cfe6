//! What came of following a recipe.

use dtree_data::Table;
use dtree_model::estimator::Estimator;
use dtree_model::text::{alpha_within, rounded};
use dtree_model::tree::{Stats, Tree};

use super::alpha::PruningStep;
use super::recipe::{Pruning, Recipe};
use super::shape::Shape;

/// One of several recipes that were cross-validated.
#[derive(Clone, Debug, PartialEq)]
pub struct Candidate {
    /// The recipe in words.
    pub recipe: String,
    /// Its cross-validated loss, as a [`PruningStep`] has it.
    pub error: f64,
    /// The leaves of its tree.
    pub leaves: usize,
    /// Whether the model follows it.
    pub chosen: bool,
}

/// What came of `optimize`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Search {
    Improved,
    Lost,
    Skipped,
}

#[derive(Clone, Debug)]
pub(crate) struct Fit {
    pub tree: Tree<Stats>,
    pub recipe: Recipe,
    /// 0 unless the tree was pruned by cost-complexity.
    pub alpha: f64,
    /// Once it is known.
    pub smoothing: Option<f64>,
    /// The tree with the shares that smoothing starts from, if those are not its own.
    pub blurred: Option<Tree<Stats>>,
    /// The scored sequence, if that chose alpha.
    pub steps: Vec<PruningStep>,
    /// The recipes that were compared, if there were several.
    pub candidates: Vec<Candidate>,
    pub search: Option<Search>,
}

/// What is kept of a [`Fit`] once its tree has become an estimator.
#[derive(Clone, Debug)]
pub(crate) struct Choices {
    pub recipe: Recipe,
    pub alpha: f64,
    pub smoothing: Option<f64>,
    pub steps: Vec<PruningStep>,
    pub candidates: Vec<Candidate>,
}

impl Recipe {
    /// The same, with the alpha as a given one if held-out rows chose it among these steps.
    pub(crate) fn settled(&self, alpha: f64, steps: &[PruningStep]) -> Self {
        let pruning = if steps.is_empty() { self.pruning } else { Pruning::Alpha(alpha) };
        Self { pruning, ..self.clone() }
    }
}

impl Fit {
    /// A tree about which nothing more is known.
    pub(super) fn of(tree: Tree<Stats>, recipe: &Recipe) -> Self {
        Self {
            tree,
            recipe: recipe.clone(),
            alpha: 0.0,
            smoothing: None,
            blurred: None,
            steps: Vec::new(),
            candidates: Vec::new(),
            search: None,
        }
    }

    pub(crate) fn into_estimator(self, shape: Shape, table: &Table) -> (Estimator, Choices) {
        let Self { tree, blurred, recipe, alpha, smoothing, steps, candidates, .. } = self;
        let estimator = match blurred {
            Some(blurred) => Estimator { stats: Some(tree), ..shape.estimator(blurred, table) },
            None => shape.estimator(tree, table),
        };
        (estimator, Choices { recipe, alpha, smoothing, steps, candidates })
    }

    /// What was done, in words.
    pub(crate) fn describe(&self) -> String {
        let is_found = self.alpha > 0.0 && !matches!(self.recipe.pruning, Pruning::Alpha(_));
        let alpha =
            is_found.then(|| format!(" (alpha {})", alpha_within(self.alpha, f64::INFINITY)));
        let search = self.search.map_or("", |outcome| match outcome {
            Search::Improved => ", then optimised",
            Search::Lost => ", which the search could not better",
            Search::Skipped => ", and not searched, as the budget has room and the rows are few",
        });
        let chosen =
            if self.candidates.is_empty() { "" } else { ", the best recipe of those tried" };
        let smoothing = self.smoothing.filter(|&rows| rows > 0.0).map(|rows| {
            format!(
                "; smoothing {}{}",
                rounded(rows),
                if self.blurred.is_some() { ", with blurred thresholds" } else { "" }
            )
        });
        format!(
            "{}{}{search}{chosen}{}",
            self.recipe,
            alpha.unwrap_or_default(),
            smoothing.unwrap_or_default()
        )
    }
}
