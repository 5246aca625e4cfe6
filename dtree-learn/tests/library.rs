//! The library as a program calls it.

mod support;

use dtree_learn::{
    Columns, Datum, DiagnosticKind, ErrorKind, Model, Options, Source, Table, train,
};
use support::{Random, lines, model, shipped, unpruned};

fn columns() -> Columns {
    Columns::new()
        .with("size", [1.5_f32, 2.5, f32::NAN, 8.5, 9.5, 7.5])
        .with(
            "colour",
            vec![Some("red"), Some("blue"), None, Some("red"), Some("tan"), Some("red")],
        )
        .with("y", [Some(false), Some(false), Some(true), Some(true), None, Some(true)])
}

const TEXT: &str = "size,colour,y / 1.5,red,false / 2.5,blue,false / ,,true / 8.5,red,true / 9.5,tan, / 7.5,red,true";

fn trained(columns: Columns, options: &Options) -> Model {
    train(&Table::from_columns(columns, options).unwrap(), options).unwrap().model
}

#[test]
fn columns_and_rows_give_the_model_that_their_text_gives() {
    let row = |size: Option<f32>, colour: Option<&'static str>, y: Option<bool>| {
        [Datum::from(size), colour.into(), y.into()]
    };
    let rows = [
        row(Some(1.5), Some("red"), Some(false)),
        row(Some(2.5), Some("blue"), Some(false)),
        row(None, None, Some(true)),
        row(Some(8.5), Some("red"), Some(true)),
        row(Some(9.5), Some("tan"), None),
        row(Some(7.5), Some("red"), Some(true)),
    ];
    for options in [
        unpruned(),
        unpruned().types("f64").rename([("size", "s")]),
        unpruned().target("colour").ignore(["y"]),
    ] {
        let expected = model(&lines(TEXT), &options);
        assert_eq!(trained(columns(), &options), expected);
        assert_eq!(
            trained(Columns::from_rows(["size", "colour", "y"], rows).unwrap(), &options),
            expected
        );
    }
}

#[cfg(feature = "ndarray")]
#[test]
fn an_array_gives_its_columns() {
    let array = ndarray::array![[1.5_f32, 4.5], [2.5, 3.5], [8.5, 4.5]];
    let columns = Columns::from_array(["a", "b"], array.view()).unwrap().with("y", ["p", "p", "q"]);
    assert_eq!(
        trained(columns, &unpruned()),
        model(&lines("a,b,y / 1.5,4.5,p / 2.5,3.5,p / 8.5,4.5,q"), &unpruned())
    );
}

#[test]
fn errors_have_a_kind_and_a_position() {
    let error = Table::parse(lines("x,y / 1,a / 4.O,b"), &unpruned()).unwrap_err();
    let position = error.position().unwrap();
    assert_eq!(
        (error.kind(), position.line, &position.column),
        (ErrorKind::Data, 3, &Some((1, "x".into())))
    );
    let kind = |columns: Columns, options: &Options| {
        Table::from_columns(columns, options).unwrap_err().kind()
    };
    assert_eq!(kind(columns().with("z", [1]), &unpruned()), ErrorKind::Data);
    assert_eq!(kind(columns(), &unpruned().delimiter(';')), ErrorKind::Option);
    let infinite = Table::from_columns(
        Columns::new().with("x", [1.0, f64::INFINITY]).with("y", [true, false]),
        &unpruned(),
    );
    assert_eq!(infinite.unwrap_err().position().unwrap().line, 2);
    assert_eq!(Model::load("absent.json").unwrap_err().kind(), ErrorKind::Io);
    assert_eq!(Model::from_json("{}").unwrap_err().kind(), ErrorKind::Model);
}

#[test]
fn training_refuses_options_that_the_table_was_not_read_with() {
    let table = Table::parse(shipped("iris"), &Options::new()).unwrap();
    let others = [
        unpruned().class_weight("balanced"),
        unpruned().weight("sepal_width"),
        unpruned().target("sepal_width"),
        unpruned().features(["sepal_width"]),
        unpruned().task("regression"),
    ];
    for options in others {
        assert!(
            train(&table, &options).unwrap_err().to_string().contains("was not read with"),
            "{options}"
        );
    }
}

#[test]
fn a_row_takes_extra_keys_and_tells_of_unseen_labels() {
    let model = model(&lines("colour,n,y / red,1,a / blue,1,b / blue,2,b"), &unpruned());
    let row = model.row([("id", 7.into()), ("colour", "teal".into()), ("n", 1.into())]).unwrap();
    assert_eq!(row.unseen().map(|field| field.name.as_str()).collect::<Vec<_>>(), ["colour"]);
    assert_eq!(row.predict(), Datum::Text("b"));
    assert_eq!(model.row_of([Datum::from("red"), 1.into()]).unwrap().explain(), ["colour = red"]);
    assert_eq!(model.predict_values(&[Datum::from("red"), 1.into()]).unwrap(), Datum::Text("a"));
    assert!(
        model
            .predict([("color", "red".into())])
            .unwrap_err()
            .to_string()
            .contains("did you mean `color`?")
    );
    let (rows, notes) = model.rows(Columns::new().with("colour", ["red", "teal", "teal"])).unwrap();
    assert_eq!((notes[0].kind, notes[0].count), (DiagnosticKind::MissingValues, 2));
    assert!(model.predict_batch(&rows).iter().eq(["a", "b", "b"].map(Datum::Text)));
}

#[test]
fn a_batch_has_each_rows_own_answer() {
    for seed in 0..12 {
        let table = Random::new(seed, 333);
        let types = ["f32", "f64"][seed as usize % 2];
        let options = table
            .options()
            .without("types")
            .types([("text", "category"), ("many", types)])
            .prune("none");
        let model = model(&table.csv(), &options);
        let others = Random::new(seed + 12, 333).csv();
        let checked = model.read_rows(Source::Bytes(others.as_bytes()), &Options::new(), |rows| {
            assert!(
                model
                    .predict_batch(rows)
                    .iter()
                    .eq((0..333).map(|row| model.row_in(rows, row).predict())),
                "seed {seed}"
            );
            Ok(())
        });
        checked.unwrap();
    }
}

#[test]
fn auto_follows_its_best_candidate() {
    for name in ["iris", "vote", "credit_g", "soybean"] {
        let (_, training) =
            support::training(&shipped(name), &Options::new().algo("auto").folds(3));
        let least = training.candidates.iter().map(|candidate| candidate.error).fold(1.0, f64::min);
        let level = training.candidates.iter().filter(|candidate| candidate.error <= 1.01 * least);
        let best = level.min_by_key(|candidate| candidate.leaves).unwrap();
        assert!(best.chosen && training.model.facts().recipe.starts_with(&best.recipe), "{name}");
        assert_eq!(training.model.tree().leaves(), best.leaves);
    }
}

#[test]
fn rows_that_were_read_for_another_model_are_refused() {
    let train = |csv: &str| support::model(&support::lines(csv), &support::unpruned());
    let by_size = train("size,colour,y / 1,red,a / 9,red,b / 1,blue,a");
    let by_colour = train("size,colour,y / 1,red,a / 1,blue,b");
    let relabelled = train("size,colour,y / 1,red,a / 9,red,b / 1,green,a");
    let retrained = train("size,colour,y / 2,red,a / 5,red,b / 1,blue,a");
    let columns = Columns::new().with("size", [9]).with("colour", ["blue"]);
    let (rows, _) = by_size.rows(columns).unwrap();

    assert!(retrained.check_rows(&rows).is_ok());
    assert!(by_colour.check_rows(&rows).unwrap_err().to_string().contains("lack `colour`"));
    assert!(
        relabelled.check_rows(&rows).unwrap_err().to_string().contains("other fields or labels")
    );
    assert!(std::panic::catch_unwind(|| by_colour.predict_batch(&rows).len()).is_err());

    let labelled = Columns::new().with("size", [9]).with("colour", ["blue"]).with("y", ["b"]);
    let table = by_size.labelled(labelled, &Options::new()).unwrap();
    assert!(by_colour.score(&table).is_err());
}

#[test]
fn a_forest_of_many_classes_scores_as_its_probabilities_do() {
    const CLASSES: usize = 70;
    let class = |row: usize| row * row / 7 % CLASSES;
    let columns = |rows: std::ops::Range<usize>| {
        let x: Vec<_> =
            rows.clone().map(|row| class(row) as f64 + (row * 37 % 101) as f64 / 40.0).collect();
        Columns::new().with("x", x).with("y", Vec::from_iter(rows.map(|row| class(row) as i32)))
    };
    let options = Options::new().task("classification").algo("forest").trees(3);
    let table = Table::from_columns(columns(0..2000), &options).unwrap();
    let model = dtree_learn::train(&table, &options).unwrap().model;
    assert_eq!(model.schema().classes.len(), CLASSES);

    let fresh = model.labelled(columns(2000..2300), &Options::new()).unwrap();
    let all = model.predict_proba_batch(fresh.rows());
    let rows: Vec<_> = (2000..).map(class).zip(all.chunks(CLASSES)).collect();
    let mean = |term: &dyn Fn(usize, &[f32]) -> f64| {
        rows.iter().map(|(actual, shares)| term(*actual, shares)).sum::<f64>() / rows.len() as f64
    };
    let log_loss = mean(&|actual, shares| -f64::from(shares[actual]).ln());
    let brier = mean(&|actual, shares| {
        let errors =
            (0..CLASSES).map(|class| f64::from(shares[class]) - f64::from(class == actual));
        errors.map(|error| error * error).sum()
    });
    let auc_of = |class: usize| {
        let (own, others): (Vec<_>, Vec<_>) = rows.iter().partition(|row| row.0 == class);
        let wins = |share: f32| {
            let win = |other: &&(usize, &[f32])| {
                f64::from(share.total_cmp(&other.1[class]) as i8 + 1) / 2.0
            };
            others.iter().map(win).sum::<f64>() / others.len() as f64
        };
        let total: f64 = own.iter().map(|row| wins(row.1[class])).sum();
        (!own.is_empty()).then(|| total / own.len() as f64)
    };
    let aucs: Vec<_> = (0..CLASSES).filter_map(auc_of).collect();
    let auc = aucs.iter().sum::<f64>() / aucs.len() as f64;

    let scores = model.score(&fresh).unwrap();
    use dtree_learn::Metric::{Auc, Brier, LogLoss};
    for (metric, expected) in [(LogLoss, log_loss), (Brier, brier), (Auc, auc)] {
        assert!((scores.get(metric).unwrap() - expected).abs() < 1e-9, "{metric}");
    }
}
