#![allow(dead_code, reason = "each test program uses some of it")]

use dtree_learn::tree::{NodeId, Stats, Tree};
use dtree_learn::{Model, Options, Table, Training};
use fastrand::Rng;

pub(crate) fn unpruned() -> Options {
    Options::new().prune("none")
}

/// A table written on one line: ` / ` is a line break, and `×N` repeats a row.
pub(crate) fn lines(text: &str) -> String {
    let repeat = |row: &str| match row.split_once(" ×") {
        Some((row, times)) => format!("{row}\n").repeat(times.parse().unwrap()),
        None => format!("{row}\n"),
    };
    text.split(" / ").map(repeat).collect()
}

pub(crate) fn training(csv: &str, options: &Options) -> (Table, Training) {
    let table = Table::parse(csv, options).unwrap();
    let training = dtree_learn::train(&table, options).unwrap();
    (table, training)
}

pub(crate) fn model(csv: &str, options: &Options) -> Model {
    training(csv, options).1.model
}

pub(crate) fn error(csv: &str, options: &Options) -> String {
    let trained = Table::parse(csv, options).and_then(|table| dtree_learn::train(&table, options));
    trained.expect_err("it should be refused").to_string()
}

pub(crate) fn shipped(name: &str) -> String {
    std::fs::read_to_string(format!("{}/../data/{name}.csv", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// The rows that reach each node.
pub(crate) fn rows_by_node(model: &Model, table: &Table) -> Vec<Vec<usize>> {
    let tree = model.tree();
    let mut rows = vec![Vec::new(); tree.nodes().len()];
    for row in 0..table.rows().len() {
        let mut at = Some(NodeId::ROOT);
        while let Some(id) = at {
            rows[id.0].push(row);
            let split = tree[id].split.as_ref();
            at = split.and_then(|split| {
                Some(split.child(split.branch(table.rows().key(row, split.feature))?))
            });
        }
    }
    rows
}

/// A random table with few-valued, continuous and text features, some cells missing.
#[derive(Clone)]
pub(crate) struct Random {
    /// The cells of `few`, `many`, `text` and `scarce`.
    pub features: Vec<[String; 4]>,
    pub weights: Vec<f64>,
    /// A class's number, or an amount.
    pub targets: Vec<f64>,
    pub regression: bool,
}

impl Random {
    pub(crate) fn new(seed: u64, rows: usize) -> Self {
        let mut random = Rng::with_seed(seed);
        let (regression, classes, gaps) =
            (seed.is_multiple_of(3), random.u32(2..5), random.usize(0..2) * 15);
        let mut table =
            Self { features: Vec::new(), weights: Vec::new(), targets: Vec::new(), regression };
        for row in 0..rows {
            let (few, many, text) = (random.u32(0..4), random.i32(-500..500), random.u32(0..6));
            let cells = [
                few.to_string(),
                format!("{:?}", f64::from(many) / 8.0),
                format!("c{text}"),
                random.u32(0..12).to_string(),
            ];
            table.features.push(cells.map(|cell| {
                if row > 0 && random.usize(0..100) < gaps { String::new() } else { cell }
            }));
            table.weights.push(
                [1.0, f64::from(random.u32(1..4)), 1.0 + random.f64(), 1.0][seed as usize % 4],
            );
            let signal = few + text % 3 + u32::from(many > 0) + random.u32(0..3) / 2;
            table.targets.push(if regression {
                f64::from(signal) + f64::from(random.u32(0..8)) / 4.0
            } else {
                f64::from(signal % classes)
            });
        }
        table
    }

    pub(crate) fn csv(&self) -> String {
        let row = |row: usize| {
            format!(
                "{},{:?},{:?}\n",
                self.features[row].join(","),
                self.weights[row],
                self.targets[row]
            )
        };
        "few,many,text,scarce,w,y\n".to_owned()
            + &(0..self.targets.len()).map(row).collect::<String>()
    }

    pub(crate) fn options(&self) -> Options {
        let task = if self.regression { "regression" } else { "classification" };
        Options::new().weight("w").task(task).types([("text", "category")])
    }
}

/// A model's tree with what training counted at each node.
pub(crate) fn counted(model: &Model) -> Tree<Stats> {
    model.tree().map(|id| model.stats(id).unwrap().clone())
}
