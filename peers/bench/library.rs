// The program of `library.py`, which adds `mod tree`, `FILE`, `MODEL` and `WIDTH`.

use std::hint::black_box;
use std::time::Instant;

use dtree_learn::{Columns, Model, Options, Table, train};

fn time<T>(name: &str, mut work: impl FnMut() -> T) {
    let once = |_| {
        let start = Instant::now();
        black_box(work());
        start.elapsed().as_secs_f64()
    };
    println!("{name} {}", (0..9).map(once).fold(f64::INFINITY, f64::min));
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let text = std::fs::read_to_string(FILE)?;
    let cells = |line: &str| line.split(',').map(|cell| cell.parse().unwrap()).collect();
    let lines: Vec<Vec<f32>> = text.lines().skip(1).map(cells).collect();
    let values: Vec<Vec<f32>> = (0..WIDTH).map(|at| lines.iter().map(|line| line[at]).collect()).collect();
    let classes: Vec<_> = lines.iter().map(|line| line[WIDTH] as i32).collect();
    let columns = || {
        let named = values.iter().enumerate();
        named.fold(Columns::new(), |all, (at, values)| all.with(format!("x{at}"), values))
    };
    let options = Options::new().task("classification").algo("cart").prune("none").threads(1);
    let table = || Table::from_columns(columns().with("y", &classes), &options).unwrap();
    time("table", table);
    let table = table();
    time("fit", || train(&table, &options).unwrap());

    let model = Model::load(MODEL)?;
    let arrays: Vec<[f32; WIDTH]> = lines.iter().map(|line| line[..WIDTH].try_into().unwrap()).collect();
    let features: Vec<tree::Features> = arrays.iter().map(|&row| row.into()).collect();
    let (mut answers, rows) = (vec![0; features.len()], model.rows(columns())?.0);
    time("generated_batch", || tree::predict_batch(black_box(&features), black_box(&mut answers)));
    time("batch", || model.predict_batch(&rows));
    assert!(model.predict_batch(&rows).iter().eq(answers.iter().map(|&answer| answer.into())));
    time("generated", || features.iter().map(tree::predict).sum::<i32>());
    time("by_position", || arrays.iter().for_each(|row| drop(black_box(model.predict_values(row)))));
    Ok(())
}
