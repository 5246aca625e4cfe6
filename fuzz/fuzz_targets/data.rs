//! Any bytes as a data file: read, train, save, load, and predict the same bytes.
#![no_main]

use dtree_learn::{Model, Options, Source, Table};

/// libFuzzer's hook ends the run at any panic, even one that the reader makes an error of.
fn pass_over_caught_panics() {
    let fatal = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !dtree_learn::is_catching_panics() {
            fatal(panic);
        }
    }));
}

libfuzzer_sys::fuzz_target!(init: pass_over_caught_panics(), |bytes: &[u8]| {
    let options = Options::new().threads(1);
    let options = match bytes.len() % 7 {
        0 => options.algo("c45"),
        1 => options.task("regression").decimal(','),
        2 => options.header(false).prune("none"),
        3 => options.weight("w").types("i16"),
        4 => options.algo("boost").trees(3),
        5 => options.algo("forest").trees(3).max_bytes(4_000),
        _ => options.folds(2),
    };
    let Ok(table) = Table::parse(bytes, &options) else { return };
    let model = dtree_learn::train(&table, &options).unwrap().model;
    assert_eq!(Model::from_json(&model.to_json()).unwrap(), model);
    if let Ok(rows) = model.read_labelled(Source::Bytes(bytes), &options) {
        model.score(&rows).unwrap();
    }
});
