//! What only a large table meets: fewer folds, rows shared among threads, and large budgets.

use dtree_learn::{Columns, Options, Table, train};

/// Steps along two of six features, with so much noise.
fn table(noise: f32) -> Table {
    let mut random = fastrand::Rng::with_seed(2);
    let x = [(); 6].map(|()| Vec::from_iter((0..30_000).map(|_| f32::from(random.u8(..100)))));
    let y = Vec::from_iter(
        x[0].iter()
            .zip(&x[1])
            .map(|(a, b)| (a / 2.0).floor() * (b / 2.0).floor() + noise * random.f32()),
    );
    let columns = x
        .iter()
        .enumerate()
        .fold(Columns::new(), |all, (at, values)| all.with(format!("x{at}"), values));
    Table::from_columns(columns.with("y", y), &Options::new().task("regression")).unwrap()
}

#[test]
fn threads_change_no_model() {
    let table = table(300.0);
    for options in [
        Options::new(),
        Options::new().algo("boost").trees(8),
        Options::new().algo("boost").trees(8).early_stopping(false).subsample(0.5),
        Options::new().algo("forest").trees(5),
        Options::new().algo("boost").max_bytes(150),
    ] {
        let [one, three] =
            [1, 3].map(|threads| train(&table, &options.clone().threads(threads)).unwrap().model);
        assert!(one == three, "{options}");
    }
}

#[test]
fn the_folds_alone_find_that_exact_amounts_want_the_smallest_leaves() {
    let training = train(&table(0.0), &Options::new()).unwrap();
    let [smallest, larger, _] = &training.candidates[..] else { panic!("three sizes are tried") };
    assert!(smallest.chosen && smallest.error < larger.error);
    assert_eq!(smallest.leaves, training.model.tree().leaves());
}

#[test]
fn a_large_budget_is_filled_with_the_strongest_splits() {
    let (table, cart) = (table(300.0), || Options::new().algo("cart"));
    let model = |options: Options| train(&table, &options).unwrap().model;
    let cut = model(cart().alpha(0).max_bytes(12_000));
    assert!((11_900..=12_000).contains(&cut.table_bytes()) && cut.tree().leaves() > 600);
    let greedy = model(cart().prune("none").max_leaves(cut.tree().leaves()));
    assert!(cut.facts().score.value >= greedy.facts().score.value);
}
