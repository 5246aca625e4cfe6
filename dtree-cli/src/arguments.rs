//! The command line. Every option of the macro is a flag of the same name.

use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, ArgMatches, Command, arg, value_parser};
use dtree_learn::{Options, Source};
use dtree_options::{Group, Kind, SPECS, Spec, Value};

use crate::Failure;

const TRAINING: &[Group] = &[
    Group::Data,
    Group::Format,
    Group::Growth,
    Group::Pruning,
    Group::Search,
    Group::Ensembles,
    Group::Scores,
    Group::Training,
];

pub(crate) fn command() -> Command {
    let path = |arg: Arg| arg.value_parser(value_parser!(PathBuf));
    let data = || {
        path(
            arg!(<FILE> ... "The data: delimited text, JSON, ARFF or Parquet, perhaps gzipped. Several files are one table, and - is the standard input"),
        )
    };
    let model = || {
        path(
            arg!(<MODEL> "A model saved by `dtree train --out`, or by XGBoost, LightGBM, CatBoost or as ONNX"),
        )
    };
    let import = Command::new("import")
        .about("Convert another library's model to dtree's format, and print a summary")
        .args([
            path(arg!(<MODEL> "XGBoost JSON or UBJSON, LightGBM text, CatBoost JSON, or ONNX")),
            path(arg!(-o --out <FILE> "Save the model to this file")),
        ]);
    let json = || arg!(--json "Print one JSON object instead");
    let depth =
        || arg!(--depth <N> "Show the tree down to this depth").value_parser(value_parser!(usize));
    let train = Command::new("train").about("Train a tree or an ensemble, and print a summary").args([
        data(),
        path(arg!(-o --out <MODEL> "Save the model to this file")),
        json(),
        depth(),
        arg!(--trace [CUTS] "Print each node's impurity, every feature's gain and each pruning step, to check a calculation by hand. `=all` lists every cut, however many")
            .require_equals(true).value_parser(["few", "all"]).default_missing_value("few"),
        path(arg!(--svg <FILE> "Plot an ensemble's learning curve to this file")),
        arg!(--"pruning-table" "Print the pruning sequence with its errors on held-out rows"),
    ]);
    let eval = Command::new("eval")
        .about("Score a recipe by cross-validation, or on held-out rows")
        .args([
            data(),
            path(arg!(--test <FILE> "Train on all the data, and score on this file")),
            path(
                arg!(--model <MODEL> "Score this saved model on the data instead of training")
                    .conflicts_with("test"),
            ),
            path(arg!(--svg <FILE> "Plot the ROC and calibration curves to this file")),
            json(),
        ]);
    let predict =
        Command::new("predict").about("Print a saved model's answer for each row, as CSV").args([
            model(),
            path(arg!(<FILE> ... "The rows, or - for the standard input. Columns are matched by name")),
            arg!(--keep <COLUMNS> "Copy these columns after the answer, as in --keep id,date").action(ArgAction::Append),
            arg!(--proba "Add a column for each class's probability").alias("probabilities"),
            arg!(--raw "Print the scores before the link, instead of the answer"),
            arg!(--explain "Add the base, each feature's part of the raw score, and a single tree's path"),
        ]);
    let show = Command::new("show").about("Print a saved model as text, rules, a picture, Rust or C").args([
        model(),
        arg!(-f --format <FORMAT> "The view").value_parser(["text", "rules", "dot", "svg", "rust", "c"]).default_value("text"),
        depth().help("Show the tree down to this depth. Default: all of it, or in a picture what has up to 128 ends"),
        arg!(--tree <N> "Show this one of an ensemble's trees, counted from 0").value_parser(value_parser!(usize)),
    ]);
    let sizes = Command::new("sizes")
        .about("Show the held-out score against leaves or trees, and bytes, to pick a budget")
        .args([data(), path(arg!(--svg <FILE> "Also plot it to this file")), json()]);
    Command::new("dtree")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Trains, scores and draws decision trees, forests and boosted models, with the options of the dtree! macro")
        .after_help("Exit codes: 0 done, 1 a mistake in a file, 2 a mistake in the flags, 3 a score that fails --min-score or --max-score")
        .subcommand_required(true)
        .arg_required_else_help(true)
        .subcommands([
            train.args(flags(TRAINING)),
            eval.args(flags(TRAINING)).args(flags(&[Group::Import])),
            predict.args(flags(&[Group::Format])).args(import_flags().filter(|flag| !["target", "missing"].contains(&flag.get_id().as_str()))),
            import.args(import_flags()),
            show.args(flags(&[Group::Output])).args(import_flags()),
            sizes.args(flags(TRAINING)),
            Command::new("completions").about("Print a script that completes these commands in a shell").arg(arg!(<SHELL>).value_parser(value_parser!(clap_complete::Shell))),
        ])
}

fn flags(groups: &[Group]) -> impl Iterator<Item = Arg> {
    let specs =
        groups.iter().flat_map(|&group| SPECS.iter().filter(move |spec| spec.group == group));
    specs.filter(|spec| !["file", "model"].contains(&spec.name)).map(|spec| {
        let flag = Arg::new(spec.name)
            .long(spec.name.replace('_', "-"))
            .help(spec.help.trim())
            .help_heading(format!("{:?}", spec.group));
        match spec.kind {
            // It is on unless it is turned off, so it always has a value.
            Kind::Flag if spec.name == "early_stopping" => flag.value_name("BOOL"),
            Kind::Flag => flag
                .num_args(0..=1)
                .require_equals(true)
                .default_missing_value("true")
                .value_name("BOOL"),
            Kind::Number => flag.value_name("N").allow_negative_numbers(true),
            Kind::Text => flag.value_name("TEXT"),
            Kind::List => flag
                .value_name("A,B")
                .action(ArgAction::Append)
                .allow_hyphen_values(true)
                .value_parser(no_flag),
            Kind::Map => flag
                .value_name("NAME=VALUE,..")
                .action(ArgAction::Append)
                .allow_negative_numbers(true),
        }
    })
}

fn import_flags() -> impl Iterator<Item = Arg> {
    let own = flags(&[Group::Data, Group::Import, Group::Format, Group::Training])
        .filter(|flag| dtree_options::BESIDE_IMPORTS.contains(&flag.get_id().as_str()));
    own.map(|flag| flag.help_heading("Import"))
}

/// A list may start with `-999` or `--`, but one that starts as a flag does has swallowed it.
fn no_flag(text: &str) -> Result<String, String> {
    let is_flag = text.strip_prefix("--").is_some_and(|name| name.starts_with(char::is_alphabetic))
        || ["-o", "-f", "-h"].contains(&text);
    if is_flag {
        Err(format!(
            "a value is needed before it; if this is the value, write it in double quotes: '\"{text}\"'"
        ))
    } else {
        Ok(text.into())
    }
}

/// Items between commas. One that holds a comma stands in double quotes, as in CSV.
pub(crate) fn items(text: &str) -> Vec<String> {
    let mut records =
        csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes()).into_records();
    records
        .next()
        .into_iter()
        .flatten()
        .flat_map(|record| record.iter().map(String::from).collect::<Vec<_>>())
        .collect()
}

fn value(spec: &Spec, texts: &[&str]) -> Value {
    let scalar = |text: &str| match text.parse::<f64>().is_ok_and(f64::is_finite)
        || text.parse::<bool>().is_ok()
    {
        true => Value::Bare(text.into()),
        false => text.into(),
    };
    let items = || texts.iter().flat_map(|text| items(text));
    match (spec.kind, texts) {
        (Kind::Text, [text]) => (*text).into(),
        (Kind::List, [text @ ("true" | "false")]) | (Kind::Flag | Kind::Number, [text]) => {
            scalar(text)
        }
        (Kind::Map, [word]) if !word.contains('=') => scalar(word),
        (Kind::Map, _) => items()
            .map(|item| {
                item.rsplit_once('=').map_or_else(
                    || ("_", item.as_str()).into(),
                    |(name, value)| (name, scalar(value)).into(),
                )
            })
            .collect(),
        _ => items().map(Value::from).collect(),
    }
}

/// Adds the options that the flags give, in the order typed, and checks them.
pub(crate) fn options(start: Options, matches: &ArgMatches) -> Result<Options, Failure> {
    check_standard_input(matches)?;
    let given = matches
        .ids()
        .filter_map(|id| SPECS.iter().find(|spec| id == spec.name && spec.name != "model"));
    let options = given.fold(start, |options, spec| {
        let texts: Vec<_> = matches
            .get_many::<String>(spec.name)
            .into_iter()
            .flatten()
            .map(String::as_str)
            .collect();
        options.with(spec.name, value(spec, &texts))
    });
    options.check().map_err(Failure::Usage)?;
    Ok(options)
}

/// The options of a subcommand that reads its operand `FILE` to train on.
pub(crate) fn training_options(start: Options, matches: &ArgMatches) -> Result<Options, Failure> {
    let files = files(matches);
    options(if let [only] = files[..] { start.file(only) } else { start.file(files) }, matches)
}

pub(crate) fn files(matches: &ArgMatches) -> Vec<&Path> {
    matches.get_many::<PathBuf>("FILE").into_iter().flatten().map(PathBuf::as_path).collect()
}

/// Whether a path stands for the standard input or output.
pub(crate) fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub(crate) fn source(path: &Path) -> Source<'_> {
    if is_standard(path) { Source::StandardInput } else { Source::File(path) }
}

pub(crate) fn writes_standard_output(matches: &ArgMatches) -> bool {
    ["out", "svg"].into_iter().any(|name| {
        matches
            .try_get_one::<PathBuf>(name)
            .is_ok_and(|path| path.is_some_and(|path| is_standard(path)))
    })
}

/// Refuses `-` for two inputs, or for one that is read more than once.
fn check_standard_input(matches: &ArgMatches) -> Result<(), Failure> {
    let paths = ["FILE", "MODEL", "model", "test"]
        .into_iter()
        .filter_map(|name| matches.try_get_many::<PathBuf>(name).ok()?)
        .flatten();
    if paths.filter(|path| is_standard(path)).count() > 1 {
        return Err(Failure::usage(
            "`-` is given twice, and there is one standard input; name a file for one",
        ));
    }
    let is_dash = |name: &&str| {
        matches.try_get_one::<String>(name).is_ok_and(|text| text.is_some_and(|text| text == "-"))
    };
    ["validation", "schema"].into_iter().find(is_dash).map_or(Ok(()), |name| {
        Err(Failure::usage(format!("`--{name}` needs a file, not the standard input")))
    })
}

pub(crate) fn path<'a>(matches: &'a ArgMatches, name: &str) -> Option<&'a Path> {
    matches.get_one::<PathBuf>(name).map(PathBuf::as_path)
}

/// A positional path, which clap has required.
pub(crate) fn operand<'a>(matches: &'a ArgMatches, name: &str) -> &'a Path {
    path(matches, name).expect("the operand is required")
}
