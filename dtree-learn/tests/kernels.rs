//! The kernels that score ensembles, against the plain walk of each tree. `.ci/vectors` runs this
//! on each set of vector instructions.

use dtree_learn::{Columns, Options, Table, train};
use dtree_model::lower::Lowered;

const ROWS: usize = 700;

/// So many floats, every other one with gaps; and text with so many labels, unless that is 0.
fn table(floats: usize, labels: usize, classes: u64, options: &Options) -> Table {
    let (mut random, mut columns, mut sums) =
        (fastrand::Rng::with_seed(7), Columns::new(), vec![0.0; ROWS]);
    for index in 0..floats {
        let values =
            Vec::from_iter((0..ROWS).map(|_| {
                Some(random.f64() - 0.5).filter(|_| index % 2 == 0 || random.u8(..8) > 0)
            }));
        sums.iter_mut()
            .zip(&values)
            .for_each(|(sum, value)| *sum += (40.0 * value.unwrap_or(0.3)).sin());
        columns = columns.with(format!("x{index}"), values);
    }
    if labels > 0 {
        let codes = Vec::from_iter((0..ROWS).map(|_| random.usize(..=labels)));
        sums.iter_mut().zip(&codes).for_each(|(sum, code)| *sum += (code * code % 5) as f64);
        columns = columns.with(
            "kind",
            Vec::from_iter(codes.iter().map(|&code| (code > 0).then(|| format!("k{code}")))),
        );
    }
    let columns = match classes {
        0 => columns.with("y", sums),
        _ => columns.with(
            "y",
            Vec::from_iter(
                sums.iter().map(|sum| format!("c{}", (sum * 2.0).abs() as u64 % classes)),
            ),
        ),
    };
    Table::from_columns(columns, options).unwrap()
}

/// Checks every way of scoring. Returns the windows of the model's sweep and whether that serves
/// one row, if it has one.
fn check(table: &Table, options: &Options) -> Option<(usize, bool)> {
    let (model, rows) = (train(table, &options.clone().threads(1)).unwrap().model, table.rows());
    let plain =
        |row| model.estimator().raw(model.schema().classes.len(), |feature| rows.key(row, feature));
    let expected = Vec::from_iter((0..ROWS).map(plain));
    // A block with room to spare, one and a few rows more, and several.
    for count in [70, 260, ROWS] {
        let (picked, mut found) = (Vec::from_iter(0..count as u32), Vec::new());
        let columns = rows.columns.iter().map(|column| column.select(&picked)).collect();
        let provenance = dtree_model::Provenance::new(&model.schema().features, |_| true);
        model.each_raw(&dtree_learn::Rows { columns, count, provenance }, |raw| {
            found.push(raw.to_vec())
        });
        assert!(found == expected[..count], "{count} rows of {options}");
    }
    assert!(
        (0..ROWS).all(|row| model.row_in(rows, row).predict_raw() == expected[row]),
        "{options}"
    );
    let Ok(Lowered::Ensemble(flat, _)) = model.lower(None) else {
        panic!("{options} is an ensemble")
    };
    flat.sweep().map(|sweep| (sweep.window_count(), sweep.serves_one_row))
}

fn boosting(rounds: usize, leaves: usize) -> Options {
    Options::new()
        .algo("boost")
        .early_stopping(false)
        .trees(rounds)
        .max_leaves(leaves)
        .min_leaf(1)
        .l2(0)
        .bins(ROWS)
}

#[test]
fn a_sweep_agrees_for_each_number_of_windows() {
    let windows = [(3, 0, 2), (3, 20, 3), (12, 150, 0), (50, 0, 2), (150, 0, 0)].map(
        |(floats, labels, classes)| {
            let options = boosting(150 / classes.max(1) as usize, 12);
            check(&table(floats, labels, classes, &options), &options).unwrap()
        },
    );
    // One row's bytes then fill one vector of the narrowest kind, two of the widest, and too many.
    assert!(
        matches!(
            windows,
            [(..=16, true), (_, true), (33..=64, _), (65..=128, true), (257.., false)]
        ),
        "{windows:?}"
    );
}

#[test]
fn a_sweep_agrees_for_the_most_leaves_and_many_thresholds() {
    let options = boosting(6, 256);
    let (windows, _) = check(&table(1, 0, 0, &options), &options).unwrap();
    assert!(windows > 2, "one feature's thresholds need several windows");
    let options = boosting(130, 16).learning_rate(1.0);
    assert!(matches!(check(&table(1, 0, 0, &options), &options), Some((3.., true))));
}

#[test]
fn a_descent_agrees() {
    for (labels, classes, min_leaf) in [(0, 0, 1), (40, 0, 1), (0, 5, 1), (40, 3, 4)] {
        let options = Options::new().algo("forest").trees(30).min_leaf(min_leaf);
        assert_eq!(check(&table(4, labels, classes, &options), &options), None);
    }
}
