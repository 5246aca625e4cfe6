//! Prints a line of `name seconds [score]` for each thing that it times.
//!
//! - `train FILE TASK DEPTH`: fits each Rust peer to a file of numbers, the target last.
//! - `predict FILE ROWS DEPTH`: fits them, and times their answers for another such file.
//! - `fit FILE OPTION=VALUE...`: dtree's library, which unlike the command draws no learning curve.
//! - `load FILE`: dtree's reader beside a bare loop over the `csv` crate.
//! - `load-once FILE`: only dtree's reader, for its memory to be measured.

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use linfa::prelude::{Fit, Predict};
use ndarray::{Array1, Array2};
use smartcore::linalg::basic::matrix::DenseMatrix;
use smartcore::tree::decision_tree_classifier::{
    DecisionTreeClassifier, DecisionTreeClassifierParameters,
};
use smartcore::tree::decision_tree_regressor::{
    DecisionTreeRegressor, DecisionTreeRegressorParameters,
};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// linfa and smartcore take minutes on deeper trees.
const SLOW_PEERS_DEPTH: usize = 12;

struct Data {
    rows: Vec<Vec<f64>>,
    targets: Vec<f64>,
}

impl Data {
    fn read(path: &str) -> Result<Self> {
        let mut rows: Vec<Vec<f64>> =
            csv::Reader::from_path(path)?.deserialize().collect::<csv::Result<_>>()?;
        Ok(Self { targets: rows.iter_mut().filter_map(Vec::pop).collect(), rows })
    }

    fn array(&self) -> Result<Array2<f64>> {
        Ok(Array2::from_shape_vec((self.rows.len(), self.rows[0].len()), self.rows.concat())?)
    }

    fn classes(&self) -> Vec<usize> {
        self.targets.iter().map(|&class| class as usize).collect()
    }

    fn score(&self, predictions: impl IntoIterator<Item = f64>, regression: bool) -> f64 {
        let (pairs, count) = (self.targets.iter().zip(predictions), self.targets.len() as f64);
        if !regression {
            return pairs.filter(|(actual, predicted)| *actual == predicted).count() as f64 / count;
        }
        let mean = self.targets.iter().sum::<f64>() / count;
        let total: f64 = self.targets.iter().map(|actual| (actual - mean).powi(2)).sum();
        1.0 - pairs.map(|(actual, predicted)| (actual - predicted).powi(2)).sum::<f64>() / total
    }
}

/// The least time of up to seven runs, which stop after two seconds, and the last result.
fn best<T>(mut work: impl FnMut() -> T) -> (f64, T) {
    let (mut least, mut runs, begun) = (f64::INFINITY, 0, Instant::now());
    loop {
        let start = Instant::now();
        let result = black_box(work());
        (least, runs) = (least.min(start.elapsed().as_secs_f64()), runs + 1);
        if runs == 7 || begun.elapsed().as_secs() >= 2 {
            return (least, result);
        }
    }
}

fn scry(data: &Data, regression: bool, depth: usize) -> Result<()> {
    let columns: Vec<Vec<_>> = (0..data.rows[0].len())
        .map(|column| data.rows.iter().map(|row| row[column]).collect())
        .collect();
    let names = (0..columns.len()).map(|column| column.to_string()).collect();
    let set = scry_learn::dataset::Dataset::new(columns, data.targets.clone(), names, "y");
    let (seconds, predictions) = if regression {
        let mut tree = scry_learn::tree::DecisionTreeRegressor::new().max_depth(depth);
        (best(|| tree.fit(&set)).0, tree.predict(&data.rows)?)
    } else {
        let mut tree = scry_learn::tree::DecisionTreeClassifier::new().max_depth(depth);
        (best(|| tree.fit(&set)).0, tree.predict(&data.rows)?)
    };
    println!("scry-learn {seconds} {}", data.score(predictions, regression));
    Ok(())
}

/// Prints the time to fit, or else to answer for the `asked` rows.
fn slow_classifiers(data: &Data, depth: usize, asked: Option<&Data>) -> Result<()> {
    let rows = asked.unwrap_or(data);
    let report = |name, fitting, (answering, classes): (f64, Vec<usize>)| {
        let seconds = if asked.is_some() { answering } else { fitting };
        println!(
            "{name} {seconds} {}",
            rows.score(classes.into_iter().map(|class| class as f64), false)
        );
    };
    let (set, array) =
        (linfa::Dataset::new(data.array()?, Array1::from(data.classes())), rows.array()?);
    let (fitting, tree) =
        best(|| linfa_trees::DecisionTree::params().max_depth(Some(depth)).fit(&set));
    let tree = tree?;
    report("linfa-trees", fitting, best(|| tree.predict(&array).to_vec()));

    let (matrix, classes) = (DenseMatrix::from_2d_vec(&data.rows)?, data.classes());
    let parameters = DecisionTreeClassifierParameters::default().with_max_depth(depth as u16);
    let (fitting, tree) =
        best(|| DecisionTreeClassifier::fit(&matrix, &classes, parameters.clone()));
    let (tree, matrix) = (tree?, DenseMatrix::from_2d_vec(&rows.rows)?);
    report("smartcore", fitting, best(|| tree.predict(&matrix).unwrap_or_default()));
    Ok(())
}

fn train(data: &Data, regression: bool, depth: usize) -> Result<()> {
    scry(data, regression, depth)?;
    if depth > SLOW_PEERS_DEPTH {
        return Ok(());
    }
    if !regression {
        return slow_classifiers(data, depth, None);
    }
    let matrix = DenseMatrix::from_2d_vec(&data.rows)?;
    let parameters = DecisionTreeRegressorParameters::default().with_max_depth(depth as u16);
    let (seconds, tree) =
        best(|| DecisionTreeRegressor::fit(&matrix, &data.targets, parameters.clone()));
    println!("smartcore {seconds} {}", data.score(tree?.predict(&matrix)?, true));
    Ok(())
}

fn bare_loop(path: &str) -> Result<f64> {
    let (mut reader, mut record, mut sum) =
        (csv::Reader::from_path(path)?, csv::StringRecord::new(), 0.0);
    while reader.read_record(&mut record)? {
        sum += record.iter().filter_map(|cell| cell.parse::<f64>().ok()).sum::<f64>();
    }
    Ok(sum)
}

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let load = |path| {
        dtree_learn::Table::read(&dtree_learn::Options::new().file(path).task("classification"))
    };
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["train", file, task, depth] => {
            train(&Data::read(file)?, task == "regression", depth.parse()?)
        }
        ["predict", file, rows, depth] => {
            slow_classifiers(&Data::read(file)?, depth.parse()?, Some(&Data::read(rows)?))
        }
        ["fit", file, ref options @ ..] => {
            let pairs = options.iter().filter_map(|option| option.split_once('='));
            let options = pairs
                .fold(dtree_learn::Options::new().file(file), |all, (name, value)| {
                    all.with(name, value)
                });
            let training = dtree_learn::train(&dtree_learn::Table::read(&options)?, &options)?;
            println!("dtree {}", training.seconds);
            Ok(())
        }
        ["load", file] => {
            let (ours, bare) = (best(|| load(file).map(drop)), best(|| bare_loop(file)));
            println!("dtree {}\ncsv {}", ours.0, bare.0);
            Ok(ours.1.map_err(Box::from).and(bare.1.map(drop))?)
        }
        ["load-once", file] => Ok(load(file).map(drop)?),
        _ => Err("see the top of main.rs for the arguments".into()),
    }
}
