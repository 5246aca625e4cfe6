//! Options that are out of range, that do not go together, or that would have no effect.

use dtree_model::report::Message;
use dtree_model::{Error, Result, message};

use crate::{
    Algo, Alpha, Criterion, Group, Layout, Options, Prune, SPECS, Settings, SplitShape, Task,
    Training,
};

fn refuse(wrong: bool, option: &str, why: impl Into<Message>) -> Result<()> {
    if wrong { Err(Error::of(option, message!("`{option}` ", why))) } else { Ok(()) }
}

pub(super) fn check(options: &Options, settings: &Settings) -> Result<()> {
    ranges(settings)?;
    let training = &settings.training;
    let pruners: Vec<_> = training.pruners().collect();
    for group in [&["file", "model"][..], &["features", "ignore"], &pruners] {
        let mut given = options.iter().map(|(name, _)| name).filter(|name| group.contains(name));
        if let (Some(first), Some(second)) = (given.next(), given.next()) {
            refuse(true, second, format!("cannot go with `{first}`; keep one"))?;
        }
    }
    if settings.output.model.is_some() {
        let why = "does not apply to a saved model, which is already trained";
        options.permit(&[Group::Output], &["min_score"], why)?;
    }
    let chosen =
        pruners.into_iter().chain(["criterion", "split", "one_se"]).find(|name| options.has(name));
    if let (Some(Algo::Auto), Some(option)) = (training.algo, chosen) {
        refuse(true, option, message!("is chosen by ", algo = Algo::Auto, "; remove one of them"))?;
    }
    combinations(settings)
}

fn ranges(Settings { reading, training, .. }: &Settings) -> Result<()> {
    let outside = |value: Option<usize>, least, most| value.is_some_and(|v| v < least || v > most);
    refuse(outside(training.min_split, 2, usize::MAX), "min_split", "must be 2 or more")?;
    refuse(outside(reading.skip, 0, 90), "skip", "must be at most 90")?;
    refuse(training.min_leaf == Some(0), "min_leaf", "must be 1 or more")?;
    refuse(training.max_leaves == Some(0), "max_leaves", "must be 1 or more")?;
    refuse(outside(training.max_bytes, 8, usize::MAX), "max_bytes", "must be 8 or more")?;
    refuse(outside(training.folds, 2, 1000), "folds", "must be from 2 to 1000")?;
    refuse(outside(training.threads, 1, 1024), "threads", "must be from 1 to 1024")?;
    let beyond = |value: Option<f64>, most| value.is_some_and(|v| v == 0.0 || v > most);
    refuse(beyond(training.confidence, 0.5), "confidence", "must be above 0 and at most 0.5")?;
    refuse(beyond(training.effort, 1000.0), "effort", "must be above 0 and at most 1000")?;
    refuse(training.min_score > Some(1.0), "min_score", "must be at most 1; 90% is 0.9")?;
    refuse(
        reading.decimal.is_some_and(|mark| !".,".contains(mark)),
        "decimal",
        "must be \".\" or \",\"",
    )
}

fn combinations(Settings { training, output, .. }: &Settings) -> Result<()> {
    let algo = training.algo.unwrap_or(Algo::Cart);
    refuse(
        algo == Algo::C45
            && training
                .criterion
                .is_some_and(|c| !matches!(c, Criterion::GainRatio | Criterion::Entropy)),
        "criterion",
        message!(
            "must be \"gain_ratio\" or \"entropy\" in c45; for another, use ",
            algo = Algo::Cart
        ),
    )?;
    refuse(
        training.one_se == Some(true) && !training.cross_validates_alpha(),
        "one_se",
        message!("applies to cross-validated pruning; use it with ", alpha = Alpha::Cv),
    )?;
    let optimize = training.optimize == Some(true);
    refuse(
        training.effort.is_some() && !optimize,
        "effort",
        message!("applies to the search; add ", optimize = true),
    )?;
    refuse(
        optimize && training.max_leaves.or(training.max_depth).or(training.max_bytes).is_none(),
        "optimize",
        "needs a budget; add `max_leaves`, `max_depth` or `max_bytes`",
    )?;
    refuse(
        optimize && (algo != Algo::Cart || training.split == Some(SplitShape::Multiway)),
        "optimize",
        "searches trees of two-way splits; remove `algo` or `split`",
    )?;
    refuse(
        training.max_bytes.is_some() && output.layout == Some(Layout::Branches),
        "layout",
        "must be \"table\" with `max_bytes`, which counts the table's bytes",
    )
}

impl Options {
    /// Refuses each option that is neither of these groups nor of these names.
    #[doc(hidden)]
    pub fn permit(&self, groups: &[Group], names: &[&str], why: &str) -> Result<()> {
        let others = SPECS
            .iter()
            .filter(|spec| !groups.contains(&spec.group) && !names.contains(&spec.name));
        others.into_iter().try_for_each(|spec| {
            refuse(self.has(spec.name), spec.name, format!("{why}; remove it"))
        })
    }
}

impl Training {
    /// The given options that say how to prune.
    pub fn pruners(&self) -> impl Iterator<Item = &'static str> {
        let given = [
            self.alpha.is_some(),
            self.leaf_cost.is_some(),
            self.confidence.is_some(),
            self.prune.is_some(),
        ];
        ["alpha", "leaf_cost", "confidence", "prune"]
            .into_iter()
            .zip(given)
            .filter_map(|(name, given)| given.then_some(name))
    }

    fn cross_validates_alpha(&self) -> bool {
        let by_default =
            matches!(self.algo, None | Some(Algo::Cart)) && self.pruners().next().is_none();
        by_default || self.alpha == Some(Alpha::Cv)
    }

    /// Refuses `folds` and `seed` if training makes no use of them. A job that cross-validates
    /// anyway need not ask.
    pub fn check_chance(&self) -> Result<()> {
        let has_folds = self.cross_validates_alpha()
            || self.algo == Some(Algo::Auto)
            || self.min_score.is_some() && self.validation.is_none();
        let holds_out = self.prune == Some(Prune::ReducedError) && self.validation.is_none();
        let fix =
            message!("; remove it, or cross-validate with ", alpha = Alpha::Cv, " or `min_score`");
        refuse(
            self.folds.is_some() && !has_folds,
            "folds",
            message!("has no effect, as nothing here is cross-validated", fix.clone()),
        )?;
        let has_chance = has_folds || holds_out || self.optimize == Some(true);
        refuse(
            self.seed.is_some() && !has_chance,
            "seed",
            message!("has no effect, as nothing here is random", fix),
        )
    }
}

impl Settings {
    /// The task that the options ask for, and the option that asks.
    pub fn task(&self) -> Result<Option<(Task, &'static str)>> {
        let (training, for_classes) =
            (&self.training, |given: bool| given.then_some(Task::Classification));
        let of_criterion = |criterion| match criterion {
            Criterion::SquaredError => Task::Regression,
            _ => Task::Classification,
        };
        let requests = [
            (training.task, "task"),
            (for_classes(matches!(training.algo, Some(Algo::Id3 | Algo::C45))), "algo"),
            (training.criterion.map(of_criterion), "criterion"),
            (for_classes(self.reading.class_weight.is_some()), "class_weight"),
            (for_classes(training.confidence.is_some()), "confidence"),
        ];
        let mut requests = requests.into_iter().filter_map(|(task, option)| Some((task?, option)));
        let Some((task, first)) = requests.next() else { return Ok(None) };
        match requests.find(|(other, _)| *other != task) {
            None => Ok(Some((task, first))),
            Some((other, option)) => {
                let (other, task) = (other.word(), task.word());
                Err(Error::of(
                    option,
                    format!(
                        "this `{option}` is for {other}, but `{first}` asks for {task}; change one"
                    ),
                ))
            }
        }
    }
}
