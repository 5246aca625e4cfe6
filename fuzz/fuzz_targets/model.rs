//! Any text as a saved model, with a true checksum, so that the loader's other checks are reached.
#![no_main]

use dtree_build::{Host, Module};
use dtree_learn::{Model, Options};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let body = text.split("\"checksum\"").next().unwrap();
    let checksum =
        xxhash_rust::xxh64::xxh64(body.split_ascii_whitespace().collect::<String>().as_bytes(), 0);
    let Ok(model) = Model::from_json(&format!("{body}\"checksum\": \"{checksum:016x}\"}}")) else {
        return;
    };
    model.to_string();
    let _ = dtree_build::header(&model, "m", None);
    for layout in ["branches", "table"] {
        let settings = Options::new().model("m").layout(layout).check().unwrap();
        let module = Module::of_model(&model, &settings, Host::Macro);
        assert!(module.is_ok() || model.is_ensemble() && layout == "branches");
    }
});
