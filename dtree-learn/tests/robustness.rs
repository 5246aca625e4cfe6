//! Damaged and oversized input gets an error, never a panic. `fuzz/` does the same at length.

mod support;

use dtree_learn::{Algo, Model, Options, Source, Table};
use fastrand::Rng;
use support::{Random, error, lines, model, shipped, unpruned};

fn mutated(text: &str, random: &mut Rng) -> Vec<u8> {
    let pieces = "\" , ; \t \n \r # . - e 0 9 NA {} [ ] : null 1e999 é \u{feff} true 18446744073709551616 1,234".split(' ').collect::<Vec<_>>();
    let mut bytes = text.as_bytes().to_vec();
    for _ in 0..random.usize(1..5) {
        let start = random.usize(..=bytes.len());
        let end = bytes.len().min(start + random.usize(0..4));
        let piece = if random.bool() {
            random.choice(&pieces).unwrap().as_bytes().to_vec()
        } else {
            vec![random.u8(..); random.usize(0..2)]
        };
        bytes.splice(start..end, piece);
    }
    bytes
}

#[test]
fn damaged_data_is_read_or_refused() {
    let samples = [
        "a,b,y\n1,x,p\n2.5,\"z z\",q\n,x,p\n",
        "t;y\r\n3,5;a\r\n12,25;b\r\n",
        "# log\na  b\n1  2.5\n3  4.5\n5  1.5\n",
        r#"[{"p":1,"y":"a"},{"q":"é","p":3.5,"y":"b"}]"#,
    ];
    let (mut random, mut read) = (Rng::with_seed(8), 0);
    for round in 0..3000 {
        let (sample, options) = (samples[round % samples.len()], unpruned());
        let bytes = mutated(sample, &mut random);
        if let Ok(table) = Table::parse(&bytes, &options) {
            let model = dtree_learn::train(&table, &options).unwrap().model;
            assert_eq!(Model::from_json(&model.to_json()).unwrap(), model);
            read += 1;
        }
        let _ = model(sample, &options).read_labelled(Source::Bytes(&bytes), &options);
    }
    assert!((300..2700).contains(&read), "{read}");
}

#[test]
fn any_edit_of_a_saved_model_is_noticed() {
    let table = Random::new(1, 40);
    let saved = model(&table.csv(), &table.options().algo(Algo::Id3));
    let (text, mut random) = (saved.to_json(), Rng::with_seed(9));
    for _ in 0..1500 {
        if let Ok(loaded) = Model::from_json(&String::from_utf8_lossy(&mutated(&text, &mut random)))
        {
            assert_eq!(loaded.tree(), saved.tree());
        }
    }
}

#[test]
fn a_model_says_what_is_wrong_with_it() {
    let text = model(&shipped("iris"), &Options::new().alpha(0.05)).to_json();
    let refusal = |text: &str| Model::from_json(text).unwrap_err().to_string();
    assert!(refusal(&text[..text.len() / 2]).contains("cut short"));
    assert!(refusal(&text.replace("2.45", "2.46")).contains("was edited"));
    assert!(refusal(&text.replace("\"missing\": 1", "\"missing\": 2")).contains("`missing` entry"));
    assert!(refusal(&text.replace("\"version\": 2", "\"version\": 3")).contains("upgrade dtree"));
    assert!(refusal("a,b\n1,2\n").contains("not a dtree model"));
    assert!(Model::from_json(&text.replace('\n', "\r\n")).is_ok());
}

#[test]
fn a_json_tool_may_lay_a_model_out_anew_but_not_change_a_label() {
    let text = model(&lines("city,y / New York,a / Rome,b"), &unpruned()).to_json();
    assert!(
        Model::from_json(&text.replace("New York", "NewYork"))
            .unwrap_err()
            .to_string()
            .contains("was edited")
    );
    for text in [text.as_str(), include_str!("models/penguins-1.json")] {
        let respelled = text.replace("\"alpha\": 0.0", "\"alpha\":\n0").replace("],[", "],\n [");
        assert_eq!(Model::from_json(&respelled).unwrap(), Model::from_json(text).unwrap());
    }
}

/// These files never change: every later release must open them whole.
#[test]
fn models_of_format_1_open() {
    let load = |name| {
        Model::load(format!("{}/tests/models/{name}-1.json", env!("CARGO_MANIFEST_DIR"))).unwrap()
    };
    for (name, leaves) in [("penguins", 8), ("diabetes", 4), ("credit_g", 5)] {
        let model = load(name);
        let table =
            model.read_labelled(Source::Bytes(shipped(name).as_bytes()), &Options::new()).unwrap();
        assert_eq!(model.tree().leaves(), leaves);
        assert!(
            (model.score(&table).unwrap().headline().1 - model.facts().score.value).abs() < 1e-12
        );
    }
}

#[test]
fn models_of_format_2_open() {
    let folder = format!("{}/tests/models", env!("CARGO_MANIFEST_DIR"));
    for (name, data) in [("smoothed", "credit_g"), ("forest", "penguins"), ("boost", "diabetes")] {
        let model = Model::load(format!("{folder}/{name}-2.json")).unwrap();
        let table =
            model.read_labelled(Source::Bytes(shipped(data).as_bytes()), &Options::new()).unwrap();
        // Each was validated on its own training rows.
        assert_eq!(model.score(&table).unwrap().all(), model.facts().scores, "{name}");
    }
}

#[test]
fn limits_are_refused_by_name() {
    let names =
        |count: usize| (0..count).map(|column| format!("c{column}")).collect::<Vec<_>>().join(",");
    assert!(
        error(&format!("{}\n{}\n", names(20_001), vec!["1"; 20_001].join(",")), &unpruned())
            .contains("limit of 20000")
    );
    let records: String = (0..20_001).map(|key| format!("{{\"k{key}\": 1}}\n")).collect();
    assert!(error(&records, &unpruned()).contains("limit of 20000"));
    let classes: String = (0..4097).map(|class| format!("{class},{class}\n")).collect();
    assert!(
        error(&format!("x,y\n{classes}"), &unpruned().task("classification"))
            .contains("limit of 4096 classes")
    );
    assert!(
        error(&format!("x,y\n1,\"{}", "a".repeat(17 << 20)), &unpruned())
            .contains("limit of 16 MiB")
    );
    assert!(
        error(&format!("[{{\"a\": {}{}}}]", "[".repeat(100_000), "]".repeat(100_000)), &unpruned())
            .contains("nested value")
    );
    assert!(error(&lines("x,y / 1,1e200 / 2,2.5 / 3,3.5"), &unpruned()).contains("limit of ±1e50"));
    let wide = format!(
        "{}\n{}\n{}\n",
        names(10_000),
        vec!["1"; 10_000].join(","),
        vec!["2"; 10_000].join(",")
    );
    assert_eq!(model(&wide, &unpruned()).schema().features.len(), 9_999);
}
