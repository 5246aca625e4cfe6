//! Puts an imported model together.

use std::collections::BTreeMap;

use dtree_model::estimator::{Ensemble, Estimator, Link};
use dtree_model::schema::Schema;
use dtree_model::text::printable;
use dtree_model::tree::{Criterion, Prediction, Test, Tree};
use dtree_model::{Facts, Metric, Model, Score, ScoredOn};

use crate::foreign::{Foreign, Read};
use crate::schema::Naming;
use crate::tree::Converter;

pub(crate) fn of(foreign: Foreign, naming: Naming) -> Read<Model> {
    let Foreign { origin, width, trees, ensemble, threshold, notes, .. } = foreign;
    let (mut converter, mut gains) =
        (Converter::new(&naming, width), vec![0.0; naming.schema.features.len()]);
    let tree = |nodes: Vec<_>| {
        Ok(with_means(converter.tree(&nodes)?, &naming.classes, ensemble.is_narrow, &mut gains))
    };
    let trees = trees.into_iter().map(tree).collect::<Read<Vec<_>>>()?;
    let Naming { schema, classes, .. } = naming;
    let (positive, ensemble) =
        ((classes.len() == 2).then(|| classes[1]), with_classes(ensemble, &classes));
    let estimator = match as_single_tree(&trees, &ensemble, &schema) {
        Some(tree) => {
            Estimator { trees: vec![tree], ensemble: None, stats: None, positive, threshold }
        }
        None => Estimator { trees, ensemble: Some(ensemble), stats: None, positive, threshold },
    };
    let metric = if classes.is_empty() { Metric::RSquared } else { Metric::Accuracy };
    let facts = Facts {
        rows: 0,
        recipe: format!("imported from {}", printable(&origin)),
        criterion: Criterion::SquaredError,
        alpha: 0.0,
        max_bytes: None,
        score: Score { metric, value: 0.0, scored_on: ScoredOn::Nothing },
        scores: Vec::new(),
        gains,
        notes,
        reading: BTreeMap::new(),
    };
    Ok(Model::new(schema, estimator, facts))
}

/// The same sum with each of the library's classes at its place in the schema.
fn with_classes(mut ensemble: Ensemble, places: &[usize]) -> Ensemble {
    if let Some((class, _)) = &mut ensemble.cut {
        *class = places[*class];
    } else if !places.is_sorted() {
        let base = ensemble.base.clone();
        places.iter().zip(base).for_each(|(&place, base)| ensemble.base[place] = base);
        ensemble.scores.iter_mut().for_each(|score| *score = places[*score]);
        ensemble.precedence = places.into();
    }
    ensemble
}

/// Gives each inner node the mean of its leaves, which contributions need. A split gains the
/// squared distance that it puts between its two sides.
fn with_means(
    mut tree: Tree<(Prediction, f64)>,
    places: &[usize],
    is_narrow: bool,
    gains: &mut [f64],
) -> Tree {
    for id in tree.ids().rev() {
        let Some(split) = &tree[id].split else {
            let (value, rows) = &mut tree[id].value;
            *rows = if rows.is_normal() { rows.clamp(1e-9, 1e15) } else { 1e-9 };
            match value {
                Prediction::Amount(amount) => *amount += 0.0,
                Prediction::Shares(shares) => {
                    shares.iter_mut().for_each(|share| share.0 = places[share.0 as usize] as u32);
                    shares.sort_by_key(|share| share.0);
                }
            }
            continue;
        };
        let [(left, left_rows), (right, right_rows)] =
            [0, 1].map(|branch| &tree[split.child(branch)].value);
        let rows = left_rows + right_rows;
        let mut mean = |class: usize| {
            let (left, right) = (left.score(class), right.score(class));
            gains[split.feature] += left_rows * right_rows / rows * (left - right) * (left - right);
            let mean = (left * left_rows + right * right_rows) / rows;
            (if is_narrow { (mean as f32).into() } else { mean }) + 0.0
        };
        let classes: std::collections::BTreeSet<_> =
            left.shares().chain(right.shares()).map(|share| share.0).collect();
        let value = match classes.is_empty() {
            true => Prediction::Amount(mean(0)),
            false => Prediction::Shares(
                classes.into_iter().map(|class| (class as u32, mean(class) as f32)).collect(),
            ),
        };
        tree[id].value = (value, rows);
    }
    tree.map(|id| tree[id].value.0.clone()).tidy()
}

/// One tree without a link holds its answers itself, and so can be nested `if`s.
fn as_single_tree(trees: &[Tree], ensemble: &Ensemble, schema: &Schema) -> Option<Tree> {
    let ([tree], Link::Identity) = (trees, ensemble.link) else { return None };
    let lists_numbers = |split: &dtree_model::tree::Split| matches!(&split.test, Test::Among(keys) if !keys.is_empty() && schema.features[split.feature].ty.categories().is_none());
    let head = ensemble.head(None);
    let answer = |value: &Prediction| {
        let mut scores = vec![0.0; ensemble.base.len()];
        head.start(&mut scores);
        Ensemble::add(&head, value, ensemble.scores[0], &mut scores);
        head.finish(&mut scores);
        Ensemble::prediction(&head, &scores, schema.classes.len())
    };
    (!tree.splits().any(lists_numbers)).then(|| tree.map(|id| answer(&tree[id].value)))
}
