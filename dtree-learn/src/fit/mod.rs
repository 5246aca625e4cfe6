//! Follows a recipe from rows to a finished tree: grow, prune, search, fit the budget.

mod alpha;
mod auto;
mod folds;
mod recipe;

pub use alpha::PruningStep;
pub use auto::Candidate;
pub(crate) use folds::Folds;
pub(crate) use recipe::{Pruning, Recipe};

use crate::grow::{Prepared, Rules, Sample, grow};

use crate::prune::cost_complexity::Collapses;
use crate::prune::recount::Recounter;
use crate::prune::size::Sizes;
use crate::prune::{error_based, held_out};
use crate::threads::Threads;
use dtree_model::tree::{NodeId, Stats, Tree};

use crate::search;
use dtree_data::Table;
use dtree_model::Result;

/// With fewer rows, a search that the budget does not call for mostly finds noise.
const ROWS_TO_SEARCH_FREELY: usize = 500;

pub(crate) struct Fit {
    pub tree: Tree<Stats>,
    pub recipe: Recipe,
    /// 0 unless the tree was pruned by cost-complexity.
    pub alpha: f64,
    /// The cross-validated sequence, if that chose alpha.
    pub steps: Vec<PruningStep>,
    /// What `auto` chose among.
    pub candidates: Vec<Candidate>,
    pub search: Option<Search>,
}

pub(crate) fn table_bytes(tree: &Tree<Stats>, schema: &dtree_model::schema::Schema) -> usize {
    let answer =
        |id: NodeId| dtree_model::tree::Prediction::of(&tree[id].value).answer(schema, None);
    let (graph, answers) =
        dtree_model::lower::Graph::of_answers(tree, schema, &vec![0.0; tree.nodes.len()], answer);
    dtree_model::lower::table_bytes(&graph, &answers, schema)
}

#[derive(Clone, Copy)]
pub(crate) struct Fitter<'a> {
    pub data: &'a Prepared<'a>,
    /// Rows for reduced-error pruning.
    pub validation: Option<&'a Table>,
    pub threads: Threads<'a>,
}

impl Fit {
    /// What was done, in words.
    pub(crate) fn describe(&self) -> String {
        let search = self.search.map_or("", |outcome| match outcome {
            Search::Improved => ", then optimised",
            Search::Lost => ", which the search could not better",
            Search::Skipped => ", and not searched, as the budget has room and the rows are few",
        });
        let chosen =
            if self.candidates.is_empty() { "" } else { ", the best recipe of those tried" };
        let is_found = self.alpha > 0.0 && !matches!(self.recipe.pruning, Pruning::Alpha(_));
        let alpha = if is_found {
            format!(" (alpha {})", dtree_model::text::rounded(self.alpha))
        } else {
            String::new()
        };
        format!("{}{alpha}{search}{chosen}", self.recipe)
    }
}

/// What came of `optimize`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Search {
    Improved,
    Lost,
    Skipped,
}

impl Fitter<'_> {
    /// The same, for work inside one of the threads's threads.
    pub(crate) fn alone(self) -> Self {
        Self { threads: Threads::ONE, ..self }
    }

    /// Follows the best of the recipes.
    pub(crate) fn fit(self, sample: Sample, recipes: &[Recipe]) -> Result<Fit> {
        match recipes {
            [recipe] => self.follow(sample, recipe),
            _ => auto::choose(self, sample, recipes),
        }
    }

    fn follow(self, sample: Sample, recipe: &Recipe) -> Result<Fit> {
        let to_search = recipe.effort.map(|effort| (sample.clone(), effort));
        let mut fit = self.pruned(sample, recipe)?;
        fit.tree = self.within_budget(fit.tree, recipe);
        fit.search = recipe.effort.map(|_| Search::Skipped);
        if let Some((sample, effort)) = to_search
            && let Some(leaves) = self.leaves_to_search(&sample, recipe)?
        {
            let found = search::optimize(
                self.data,
                &sample,
                &recipe.rules,
                leaves,
                effort,
                recipe.seed,
                self.threads,
            );
            // The search counts leaves, and a cut to bytes can undo its gains.
            let found = self.within_budget(found, recipe);
            let is_kept = found.loss() <= fit.tree.loss() && found != fit.tree;
            fit.search = Some(if is_kept { Search::Improved } else { Search::Lost });
            if is_kept {
                (fit.tree, fit.alpha, fit.steps) = (found, 0.0, Vec::new());
            }
        }
        Ok(fit)
    }

    /// Pruning guards the search against noise. It says how many leaves the rows can support, and
    /// if the budget allows that many, the search gets no more, or on a small table does not run.
    fn leaves_to_search(self, sample: &Sample, recipe: &Recipe) -> Result<Option<usize>> {
        let rules = &recipe.rules;
        let by_depth = 2usize.saturating_pow(rules.max_depth.min(64) as u32);
        let mut leaves =
            rules.max_leaves.unwrap_or(usize::MAX).min(by_depth).min(sample.rows.len());
        if recipe.max_bytes.is_some() {
            leaves = self
                .within_budget(grow(self.data, sample.clone(), rules, self.threads), recipe)
                .leaves();
        }
        if recipe.pruning == Pruning::None {
            return Ok(Some(leaves));
        }
        let roomy = Rules { max_leaves: Some(4 * leaves), max_depth: usize::MAX, ..rules.clone() };
        let supported =
            self.pruned(sample.clone(), &Recipe { rules: roomy, ..recipe.clone() })?.tree;
        let has_room = supported.leaves() < leaves && supported.depth() <= rules.max_depth;
        Ok((!has_room || sample.rows.len() >= ROWS_TO_SEARCH_FREELY)
            .then(|| leaves.min(supported.leaves())))
    }

    fn pruned(self, sample: Sample, recipe: &Recipe) -> Result<Fit> {
        let (data, table, criterion) = (self.data, self.data.table, recipe.rules.criterion);
        let grow = |sample| grow(data, sample, &recipe.rules, self.threads);
        let at_alpha = |tree: Tree<Stats>, alpha| (Collapses::of(&tree).prune(tree, alpha), alpha);
        let mut steps = Vec::new();
        let (tree, alpha) = match (recipe.pruning, self.validation) {
            (Pruning::None, _) => (grow(sample), 0.0),
            (Pruning::Alpha(alpha), _) => at_alpha(grow(sample), alpha),
            (Pruning::LeafCost(cost), _) => {
                let tree = grow(sample);
                let alpha = cost / tree[NodeId::ROOT].value.weight;
                at_alpha(tree, alpha)
            }
            (Pruning::CrossValidated { one_se }, _) => {
                let (tree, collapses);
                (tree, collapses, steps) = self.sequence(sample, recipe)?;
                let chosen = alpha::choose(&steps, one_se);
                steps[chosen].chosen = true;
                (collapses.prune(tree, steps[chosen].alpha), steps[chosen].alpha)
            }
            (Pruning::ErrorBased(confidence), _) => {
                let mut rows = sample.rows.clone();
                (error_based::prune(grow(sample), table, &mut rows, criterion, confidence), 0.0)
            }
            (Pruning::ReducedError, Some(validation)) => {
                (held_out::reduced_error(grow(sample), validation, &validation.all_rows()), 0.0)
            }
            (Pruning::ReducedError, None) => {
                let held =
                    Folds::stratified(data, &sample, 3, recipe.seed).0.pop().unwrap_or_default();
                let tree = held_out::reduced_error(
                    grow(folds::without(data, &sample, &held)),
                    table,
                    &held,
                );
                (Recounter::new(table, criterion).tree(tree, &mut { sample.rows }), 0.0)
            }
        };
        Ok(Fit { tree, recipe: recipe.clone(), alpha, steps, candidates: Vec::new(), search: None })
    }

    /// The unpruned tree, and its pruning sequence with cross-validated errors.
    pub(crate) fn sequence(
        self,
        sample: Sample,
        recipe: &Recipe,
    ) -> Result<(Tree<Stats>, Collapses, Vec<PruningStep>)> {
        let data = self.data;
        let curves = Folds::for_choosing(data, &sample, recipe).run(
            data,
            &sample,
            self.threads,
            |sample, held_out| {
                Ok(alpha::Curve::of(
                    &grow(data, sample, &recipe.rules, Threads::ONE),
                    data.table,
                    held_out,
                ))
            },
        )?;
        let tree = grow(data, sample, &recipe.rules, self.threads);
        let collapses = Collapses::of(&tree);
        let steps =
            alpha::steps(&collapses.sequence(&tree), &curves, tree[NodeId::ROOT].value.weight);
        Ok((tree, collapses, steps))
    }

    /// The subtree with the least training loss that keeps the limits. Rows that pruning has moved
    /// may have given a multiway split more branches, and small ones.
    fn within_budget(self, mut tree: Tree<Stats>, recipe: &Recipe) -> Tree<Stats> {
        let rules = &recipe.rules;
        if rules.min_leaf > 1.0
            && !rules.quinlan
            && tree.nodes.iter().any(|node| node.value.weight < rules.min_leaf)
        {
            let is_sound: Vec<_> = tree
                .nodes
                .iter()
                .map(|node| node.children().all(|child| tree[child].value.weight >= rules.min_leaf))
                .collect();
            tree = tree.cut(|id| is_sound[id.0]);
        }
        // A node of a table takes at least three bits.
        let most = rules
            .max_leaves
            .unwrap_or(usize::MAX)
            .min(recipe.max_bytes.map_or(usize::MAX, |bytes| bytes.saturating_mul(3)));
        let fits = |tree: &Tree<Stats>| {
            recipe.max_bytes.is_none_or(|bytes| table_bytes(tree, &self.data.table.schema) <= bytes)
        };
        if rules.max_leaves.is_none_or(|leaves| tree.leaves() <= leaves) && fits(&tree) {
            return tree;
        }
        let sizes = Sizes::up_to(most, &tree, Stats::loss);
        let leaves: Vec<_> = (2..=sizes.largest()).collect();
        sizes.cut(1 + leaves.partition_point(|&leaves| fits(&sizes.cut(leaves))))
    }
}
