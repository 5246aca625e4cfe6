//! Options that are out of range, or that do not go together.

use super::{Algo, Alpha, Criterion, Group, Layout, Options, SPECS, Settings, SplitShape};
use crate::{Error, Result};

const PRUNERS: [&str; 4] = ["alpha", "leaf_cost", "confidence", "prune"];

fn refuse(wrong: bool, option: &str, why: &str) -> Result<()> {
    if wrong { Err(Error::of(option, format!("`{option}` {why}"))) } else { Ok(()) }
}

pub(super) fn check(options: &Options, settings: &Settings) -> Result<()> {
    ranges(settings)?;
    for group in [&["file", "model"][..], &["features", "ignore"], &PRUNERS] {
        let mut given = options.iter().map(|(name, _)| name).filter(|name| group.contains(name));
        if let (Some(first), Some(second)) = (given.next(), given.next()) {
            refuse(true, second, &format!("cannot go with `{first}`; keep one"))?;
        }
    }
    for spec in SPECS.iter().filter(|spec| options.has(spec.name)) {
        let trains = spec.group != Group::Output && spec.name != "min_score";
        refuse(
            trains && settings.model.is_some(),
            spec.name,
            "does not apply to a saved model, which is already trained; remove it",
        )?;
        let chosen =
            PRUNERS.contains(&spec.name) || ["criterion", "split", "one_se"].contains(&spec.name);
        refuse(
            chosen && settings.algo == Some(Algo::Auto),
            spec.name,
            "is chosen by `algo = \"auto\"`; remove one of them",
        )?;
    }
    combinations(settings)
}

fn ranges(settings: &Settings) -> Result<()> {
    let outside = |value: Option<usize>, least, most| value.is_some_and(|v| v < least || v > most);
    refuse(outside(settings.min_split, 2, usize::MAX), "min_split", "must be 2 or more")?;
    refuse(outside(settings.skip, 0, 90), "skip", "must be at most 90")?;
    refuse(settings.min_leaf == Some(0), "min_leaf", "must be 1 or more")?;
    refuse(settings.max_leaves == Some(0), "max_leaves", "must be 1 or more")?;
    refuse(outside(settings.max_bytes, 8, usize::MAX), "max_bytes", "must be 8 or more")?;
    refuse(outside(settings.folds, 2, 1000), "folds", "must be from 2 to 1000")?;
    refuse(outside(settings.threads, 1, 1024), "threads", "must be from 1 to 1024")?;
    let beyond = |value: Option<f64>, most| value.is_some_and(|v| v == 0.0 || v > most);
    refuse(beyond(settings.confidence, 0.5), "confidence", "must be above 0 and at most 0.5")?;
    refuse(beyond(settings.effort, 1000.0), "effort", "must be above 0 and at most 1000")?;
    refuse(settings.min_score > Some(1.0), "min_score", "must be at most 1; 90% is 0.9")?;
    refuse(
        settings.decimal.is_some_and(|mark| !".,".contains(mark)),
        "decimal",
        "must be \".\" or \",\"",
    )
}

fn combinations(settings: &Settings) -> Result<()> {
    let algo = settings.algo.unwrap_or(Algo::Cart);
    refuse(
        algo == Algo::C45
            && settings
                .criterion
                .is_some_and(|c| !matches!(c, Criterion::GainRatio | Criterion::Entropy)),
        "criterion",
        "must be \"gain_ratio\" or \"entropy\" in c45; for another, use `algo = \"cart\"`",
    )?;
    let by_default = algo == Algo::Cart && !settings.names_pruning();
    refuse(
        settings.one_se == Some(true) && !by_default && settings.alpha != Some(Alpha::Cv),
        "one_se",
        "applies to cross-validated pruning; use it with `alpha = \"cv\"`",
    )?;
    let optimize = settings.optimize == Some(true);
    refuse(
        settings.effort.is_some() && !optimize,
        "effort",
        "applies to the search; add `optimize = true`",
    )?;
    refuse(
        optimize && settings.max_leaves.or(settings.max_depth).or(settings.max_bytes).is_none(),
        "optimize",
        "needs a budget; add `max_leaves`, `max_depth` or `max_bytes`",
    )?;
    refuse(
        optimize && (!matches!(algo, Algo::Cart) || settings.split == Some(SplitShape::Multiway)),
        "optimize",
        "searches trees of two-way splits; remove `algo` or `split`",
    )?;
    refuse(
        settings.max_bytes.is_some() && settings.layout == Some(Layout::Branches),
        "layout",
        "must be \"table\" with `max_bytes`, which counts the table's bytes",
    )
}
