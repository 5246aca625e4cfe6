//! Options that are out of range, that do not go together, or that would have no effect.

use dtree_model::report::Message;
use dtree_model::{Error, Metric, Result, message};

use crate::{
    Algo, Alpha, Bounds, Criterion, Group, Layout, Options, Prune, SPECS, Settings, Smoothing,
    SplitShape, Task, Threshold, Training,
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
        options.permit(
            &[Group::Output],
            &[&["min_score", "max_score"][..], &crate::BESIDE_IMPORTS].concat(),
            why,
        )?;
    }
    refuse(
        options.has("classes") && options.has("file"),
        "classes",
        "is for another library's model; the data names its own classes",
    )?;
    let files = settings.reading.file.as_ref().map(Vec::len);
    refuse(files == Some(0), "file", "needs at least one path")?;
    let is_folder = |path| options.folder.join(path).is_dir();
    refuse(
        files == Some(1)
            && !settings.reading.file.iter().flatten().any(is_folder)
            && settings.reading.group.as_deref() == Some("@file"),
        "group",
        "is \"@file\", which needs several files",
    )?;
    by_algorithm(options, training)?;
    let chosen =
        pruners.into_iter().chain(["criterion", "split", "one_se"]).find(|name| options.has(name));
    if let (Some(Algo::Auto), Some(option)) = (training.algo, chosen) {
        refuse(true, option, message!("is chosen by ", algo = Algo::Auto, "; remove one of them"))?;
    }
    combinations(settings)
}

/// Refuses the options of one kind of model for another.
fn by_algorithm(options: &Options, training: &Training) -> Result<()> {
    const FOR_BOOSTING: [&str; 3] = ["learning_rate", "l2", "early_stopping"];
    const FOR_ONE_TREE: [&str; 8] =
        ["alpha", "leaf_cost", "confidence", "prune", "one_se", "optimize", "effort", "smoothing"];
    let refuse_each = |names: &[&str], why: Message| {
        names.iter().try_for_each(|name| refuse(options.has(name), name, why.clone()))
    };
    if training.algo != Some(Algo::Boost) {
        refuse_each(
            &FOR_BOOSTING,
            message!("applies to boosting; use it with ", algo = Algo::Boost),
        )?;
    }
    let (Some(algo), true) = (training.algo, training.is_ensemble()) else {
        let why = message!(
            "applies to ensembles; use it with ",
            algo = Algo::Forest,
            " or ",
            algo = Algo::Boost
        );
        return refuse_each(&["trees", "max_features", "subsample", "bins"], why);
    };
    refuse_each(
        &FOR_ONE_TREE,
        message!("applies to a single tree, and not to ", algo = algo, "; remove it"),
    )?;
    if algo == Algo::Boost {
        refuse_each(
            &["criterion", "epsilon", "min_impurity"],
            "does not apply to boosting, which splits by its own loss; remove it".into(),
        )?;
    }
    refuse(
        training.split == Some(SplitShape::Multiway),
        "split",
        "must be \"subset\" or \"one_vs_rest\" in an ensemble",
    )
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
    refuse(outside(training.trees, 1, 100_000), "trees", "must be from 1 to 100000")?;
    refuse(training.max_features == Some(0), "max_features", "must be 1 or more")?;
    refuse(outside(training.bins, 2, 16_384), "bins", "must be from 2 to 16384")?;
    refuse(beyond(training.subsample, 1.0), "subsample", "must be above 0 and at most 1")?;
    refuse(beyond(training.learning_rate, 1.0), "learning_rate", "must be above 0 and at most 1")?;
    refuse(training.l2 > Some(1e12), "l2", "must be at most 1e12")?;
    refuse(
        matches!(training.smoothing, Some(Smoothing::Fixed(1e12..))),
        "smoothing",
        "must be below 1e12",
    )?;
    refuse(
        reading.decimal.is_some_and(|mark| !".,".contains(mark)),
        "decimal",
        "must be \".\" or \",\"",
    )
}

fn combinations(Settings { training, output, .. }: &Settings) -> Result<()> {
    // A saved model's own metric is not known yet.
    if output.model.is_none() {
        training.gates(Metric::Accuracy)?;
    }
    refuse(
        training.alpha == Some(Alpha::Validation) && training.validation.is_none(),
        "alpha",
        "can only be \"validation\" with a `validation` file",
    )?;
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
        training.one_se == Some(true)
            && !training.cross_validates_alpha()
            && training.alpha != Some(Alpha::Validation),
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
        "cannot be \"branches\" with `max_bytes`, which counts the table's bytes",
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

    /// Whether they ask for a forest or for boosting.
    pub fn is_ensemble(&self) -> bool {
        matches!(self.algo, Some(Algo::Forest | Algo::Boost))
    }

    /// The smoothing of a single tree for classes.
    pub fn smoothing(&self) -> Smoothing {
        let is_open = matches!(self.algo, None | Some(Algo::Auto));
        self.smoothing.unwrap_or(if is_open { Smoothing::Cv } else { Smoothing::Fixed(0.0) })
    }

    /// Whether folds choose the model's size: its pruning, its rounds, or its trees within a budget.
    pub fn sizes_by_folds(&self) -> bool {
        let stops_early = self.algo == Some(Algo::Boost) && self.early_stopping != Some(false);
        self.cross_validates_alpha()
            || self.algo == Some(Algo::Auto)
            || self.is_ensemble() && self.max_bytes.is_some()
            || stops_early && self.validation.is_none()
    }

    /// Whether training for this task, where that is known, splits its rows into `folds` at all.
    fn has_folds(&self, task: Option<Task>) -> bool {
        let needs_rows =
            self.has_gates() || matches!(self.threshold, Some(Threshold::Reaching(..)));
        self.sizes_by_folds()
            || self.smoothing() == Smoothing::Cv && task != Some(Task::Regression)
            || needs_rows && self.validation.is_none()
    }

    /// Whether it holds out any of its own rows: in folds, to prune by, or out of a forest's bag.
    pub fn holds_rows_out(&self, task: Option<Task>) -> bool {
        let does_without_a_file =
            self.algo == Some(Algo::Forest) || self.prune == Some(Prune::ReducedError);
        self.has_folds(task) || does_without_a_file && self.validation.is_none()
    }

    /// Whether anything in it is random.
    pub fn has_chance(&self, task: Option<Task>) -> bool {
        self.holds_rows_out(task) || self.is_ensemble() || self.optimize == Some(true)
    }

    /// Refuses `folds` and `seed` if training for this task, where that is known, makes no use of
    /// them. A job that cross-validates anyway need not ask.
    pub fn check_chance(&self, task: Option<Task>) -> Result<()> {
        let fix = message!("; remove it, or cross-validate with `min_score`");
        refuse(
            self.folds.is_some() && !self.has_folds(task),
            "folds",
            message!("has no effect, as nothing here is cross-validated", fix.clone()),
        )?;
        refuse(
            self.seed.is_some() && !self.has_chance(task),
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
        let of_metric = |metric: Metric| {
            if metric.is_for_regression() { Task::Regression } else { Task::Classification }
        };
        let requests = [
            (training.task, "task"),
            (for_classes(matches!(training.algo, Some(Algo::Id3 | Algo::C45))), "algo"),
            (training.criterion.map(of_criterion), "criterion"),
            (for_classes(self.reading.class_weight.is_some()), "class_weight"),
            (for_classes(training.confidence.is_some()), "confidence"),
            (training.metric.map(of_metric), "metric"),
            (for_classes(training.positive.is_some()), "positive"),
            (for_classes(training.threshold.is_some()), "threshold"),
            (
                for_classes(
                    training.smoothing.is_some_and(|smoothing| smoothing != Smoothing::Fixed(0.0)),
                ),
                "smoothing",
            ),
        ];
        let of_gates = [(&training.min_score, "min_score"), (&training.max_score, "max_score")]
            .into_iter()
            .flat_map(|(bounds, option)| {
                let named =
                    if let Some(Bounds::ByMetric(named)) = bounds { named.as_slice() } else { &[] };
                named.iter().map(move |bound| (Some(of_metric(bound.0)), option))
            });
        let mut requests =
            requests.into_iter().chain(of_gates).filter_map(|(task, option)| Some((task?, option)));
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
