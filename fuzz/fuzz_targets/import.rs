//! Any bytes as another library's model: import, save, load, and generate its module and its header.
#![no_main]

use dtree_build::{Host, Module};
use dtree_learn::{Model, Options};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let options =
        if bytes.len().is_multiple_of(3) { Options::new().types("i16") } else { Options::new() };
    let Ok(model) = Model::from_bytes(bytes, &options) else { return };
    assert!(Model::from_json(&model.to_json()).unwrap() == model);
    let _ = Module::of_model(&model, &Options::new().model("m").check().unwrap(), Host::Macro);
    let _ = dtree_build::header(&model, "m", None);
});
