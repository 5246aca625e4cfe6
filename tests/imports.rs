//! Another library's model gives that library's answers, through the command and compiled code.
//!
//! Each case is a folder with a `model.*`, `rows.csv`, the library's `expected.csv`, and perhaps
//! `types`. `DTREE_MODELS` names another folder of cases, as `peers/run imports` does.

mod support;

use std::fs;
use std::path::{Path, PathBuf};

use dtree_learn::{Datum, ErrorKind, Model, Options, Source};
use support::program::Program;
use support::{ROOT, dtree, flags, printed};

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn fixtures() -> PathBuf {
    Path::new(ROOT).join("tests/imports")
}

fn model_in(case: &Path) -> PathBuf {
    entries(case).into_iter().find(|path| path.file_stem().unwrap() == "model").unwrap()
}

/// The cells of the columns whose names start so, row after row.
fn cells(csv: &str, start: &str) -> Vec<String> {
    let header: Vec<_> = csv.lines().next().unwrap().split(',').collect();
    let cells = csv.lines().skip(1).flat_map(|line| line.split(',').zip(&header));
    cells.filter(|(_, name)| name.starts_with(start)).map(|(cell, _)| cell.into()).collect()
}

fn numbers(csv: &str, start: &str) -> Vec<f64> {
    cells(csv, start).iter().map(|cell| cell.parse().unwrap()).collect()
}

fn assert_close(ours: Vec<f64>, theirs: Vec<f64>, case: &Path) {
    assert_eq!(ours.len(), theirs.len(), "{case:?}");
    for (place, (ours, theirs)) in ours.into_iter().zip(theirs).enumerate() {
        assert!(
            (ours - theirs).abs() <= 1e-6 * theirs.abs().max(1.0),
            "{case:?}, {place}: {ours}, not {theirs}"
        );
    }
}

fn check_command(case: &Path, model: &Model, options: &Options) {
    let expected = fs::read_to_string(case.join("expected.csv")).unwrap();
    let predict = |more: &[&str]| {
        let files = [model_in(case), case.join("rows.csv")];
        printed(
            dtree().arg("predict").args(files).args(flags(options)).args(more).output().unwrap(),
        )
    };
    if model.schema().classes.is_empty() {
        assert_close(numbers(&predict(&[]), "prediction"), numbers(&expected, "prediction"), case);
    } else {
        let answers = predict(&["--proba"]);
        assert!(cells(&answers, "prediction") == cells(&expected, "prediction"), "{case:?}");
        if expected.contains(",p_") {
            assert_close(numbers(&answers, "p("), numbers(&expected, "p_"), case);
        }
    }
    if expected.contains(",raw") {
        let (ours, theirs) = (numbers(&predict(&["--raw"]), "raw"), numbers(&expected, "raw"));
        assert_eq!(
            (ours.len(), ours.iter().zip(&theirs).find(|(a, b)| a != b)),
            (theirs.len(), None),
            "{case:?}"
        );
    }
}

#[test]
fn every_case_agrees_with_its_library() {
    let mut program = Program::new("imports");
    for case in entries(&std::env::var_os("DTREE_MODELS").map_or_else(fixtures, PathBuf::from))
        .iter()
        .filter(|path| path.is_dir())
    {
        let (path, rows) = (model_in(case), fs::read_to_string(case.join("rows.csv")).unwrap());
        let named =
            Options::new().features(rows.lines().next().unwrap().split(',').collect::<Vec<_>>());
        let options = fs::read_to_string(case.join("types"))
            .map_or(named.clone(), |ty| named.types(ty.trim()));
        let model =
            Model::import(&path, &options).unwrap_or_else(|error| panic!("{case:?}: {error}"));
        assert!(Model::from_json(&model.to_json()).unwrap() == model, "{case:?}");
        check_command(case, &model, &options);
        let add = |rows: &_| {
            program.add_model(&model, rows, &options.clone().model(&path));
            program.add_model(&model, rows, &options.clone().model(&path).layout("table"));
            Ok(())
        };
        model.read_rows(Source::Bytes(rows.as_bytes()), &Options::new(), add).unwrap();
    }
    program.check();
}

fn fixture(case: &str) -> Vec<u8> {
    fs::read(model_in(&fixtures().join(case))).unwrap()
}

fn refusal(bytes: impl AsRef<[u8]>, options: Options) -> String {
    Model::from_bytes(bytes.as_ref(), &options).map(drop).unwrap_err().to_string()
}

#[test]
fn what_cannot_be_exact_is_refused_by_name() {
    let edits = [
        (
            "xgboost_json",
            "\"size_leaf_vector\":\"1\"",
            "\"size_leaf_vector\":\"3\"",
            "vector leaves",
        ),
        ("xgboost_json", "\"name\":\"gbtree\"", "\"name\":\"gblinear\"", "a linear booster"),
        ("xgboost_json", "multi:softprob", "multi:other", "the objective `multi:other`"),
        ("xgboost_json", "\"left_children\":[1,", "\"left_children\":[0,", "has a cycle"),
        (
            "xgboost_json",
            "\"num_feature\":\"6\"",
            "\"num_feature\":\"99999999999\"",
            "limit of 20000",
        ),
        ("lightgbm", "is_linear=0", "is_linear=1", "linear trees"),
        (
            "lightgbm",
            "pandas_categorical:[",
            "pandas_categorical:[[1], ",
            "does not tie to its columns",
        ),
        (
            "catboost",
            "\"float_features\"",
            "\"categorical_features\": [{}], \"float_features\"",
            "category statistics",
        ),
    ];
    for (case, old, new, message) in edits {
        let refusal =
            refusal(String::from_utf8(fixture(case)).unwrap().replace(old, new), Options::new());
        assert!(refusal.contains(message), "{refusal}");
    }
    let mut scaled = fixture("onnx_tree");
    let place = scaled.windows(6).rposition(|word| word == b"ZipMap").unwrap();
    scaled[place..][..6].copy_from_slice(b"Scaler");
    assert!(refusal(scaled, Options::new()).contains("the operator `Scaler`"));
    assert!(refusal(b"\x80\x04\x95", Options::new()).contains("skl2onnx"));
    assert!(
        refusal([&b"{i\x01a"[..], &[b'['; 100_000]].concat(), Options::new())
            .contains("nested too deeply")
    );
    assert!(
        refusal(format!("{{\"trees\":[{}", "{\"left\":".repeat(100_000)), Options::new())
            .contains("recursion limit")
    );
}

#[test]
fn a_cut_or_damaged_file_gets_an_error_or_a_sound_model() {
    let mut random = fastrand::Rng::with_seed(1);
    for case in entries(&fixtures()).iter().filter(|path| path.is_dir()) {
        let whole = fs::read(model_in(case)).unwrap();
        for round in 0..400 {
            let (mut bytes, place) = (whole.clone(), random.usize(..whole.len() - 40));
            match round % 4 {
                0 => bytes.truncate(place),
                1 => bytes[place] = random.u8(..),
                _ => bytes[place] = *random.choice(b"0129-.e").unwrap(),
            }
            match Model::from_bytes(&bytes, &Options::new()) {
                Ok(model) => {
                    assert!(round % 4 != 0, "{case:?} cut at {place}");
                    assert!(
                        Model::from_json(&model.to_json()).unwrap() == model,
                        "{case:?} at {place}"
                    );
                    model
                        .row_of(vec![Datum::Missing; model.schema().features.len()])
                        .unwrap()
                        .contributions();
                }
                Err(error) => assert!(matches!(error.kind(), ErrorKind::Model | ErrorKind::Limit)),
            }
        }
    }
}

#[test]
fn options_name_what_the_file_does_not() {
    let (bytes, data) = (fixture("xgboost_json"), Path::new(ROOT).join("data/penguins.csv"));
    let answers = |classes: [&str; 3]| {
        let model = Model::from_bytes(&bytes, &Options::new().classes(classes)).unwrap();
        let index = |answer: &Datum| classes.iter().position(|class| *answer == Datum::Text(class));
        model.predict_file(&data).unwrap().iter().map(index).collect::<Vec<_>>()
    };
    assert_eq!(answers(["a", "b", "c"]), answers(["z", "a", "m"]));
    let model =
        Model::from_bytes(&bytes, &Options::new().classes(["Adelie", "Chinstrap", "Gentoo"]))
            .unwrap();
    assert!(
        model
            .score(&model.read_labelled(Source::File(&data), &Options::new()).unwrap())
            .unwrap()
            .headline()
            .1
            > 0.9
    );
    let rows = "island,bill length mm,bill_depth_mm,flipper_length_mm,body_mass_g,sex,y\nDream,True,18,190,3500,male,1\nDream,50,18,190,3500,male,3\n";
    let warnings = |options| {
        let table = Model::from_bytes(&bytes, &options)
            .unwrap()
            .read_labelled(Source::Bytes(rows.as_bytes()), &Options::new())
            .unwrap();
        table.diagnostics().len()
    };
    assert_eq!([Options::new(), Options::new().classes([1, 2, 3])].map(warnings), [1, 0]);
    assert!(refusal(&bytes, Options::new().classes(["a"])).contains("they are 3, not 1"));
    assert!(
        refusal(&bytes, Options::new().features(["sex", "a", "b", "c", "d", "e"]))
            .contains("`sex` as number 6")
    );
    assert!(refusal(&bytes, Options::new().types([("island", "u8")])).contains("`island`"));
    assert!(refusal(model.to_json(), Options::new().types("f32")).contains("dtree's own"));
    assert!(!Model::from_bytes(&fixture("onnx_tree"), &Options::new()).unwrap().is_ensemble());
}
