//! A file for each format, and the choice among them.

mod catboost;
mod lightgbm;
#[cfg(feature = "onnx")]
mod onnx;
mod ubjson;
mod xgboost;

use dtree_model::limits;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::foreign::{Foreign, Read, Refusal, within};

const EXPORT: &str = "export it with `save_model`, or from scikit-learn with skl2onnx";

/// The top of any model in JSON, so that one pass reads whichever it is.
#[derive(Deserialize)]
struct Document {
    learner: Option<xgboost::Learner>,
    #[serde(default)]
    version: serde_json::Value,
    features_info: Option<catboost::Features>,
    #[serde(default)]
    model_info: serde_json::Value,
    #[serde(default)]
    oblivious_trees: Vec<catboost::Oblivious>,
    #[serde(default)]
    trees: Vec<catboost::Nested>,
    scale_and_bias: Option<(f64, Vec<f64>)>,
    tree_info: Option<IgnoredAny>,
}

impl Document {
    fn model(self) -> Read<Option<Foreign>> {
        match (self.learner, self.features_info) {
            (Some(learner), _) => xgboost::model(learner, &self.version).map(Some),
            (_, Some(features)) => catboost::model(
                features,
                &self.model_info,
                &self.oblivious_trees,
                &self.trees,
                self.scale_and_bias,
            )
            .map(Some),
            _ if self.tree_info.is_some() => {
                Err(Refusal::new("is LightGBM's `dump_model`; write its text with `save_model`"))
            }
            _ => Ok(None),
        }
    }
}

/// The model, unless the file is dtree's own or of no known kind.
pub(crate) fn read(bytes: &[u8]) -> Read<Option<Foreign>> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let top = String::from_utf8_lossy(&bytes[..bytes.len().min(256)]);
    let foreign = || {
        within(bytes.len(), limits::IMPORT_BYTES, "bytes for another library's model")
            .map(|_| bytes)
    };
    match bytes {
        [0x80, 2..=5, ..] | [0x78, 0x01 | 0x5e | 0x9c | 0xda, ..] => {
            Err(Refusal::new(format!("is a Python pickle, which only Python can read; {EXPORT}")))
        }
        [0x1f, 0x8b, ..] | [b'P', b'K', 3, 4, ..] => {
            Err(Refusal::new("is compressed; unpack it first"))
        }
        [b'C', b'B', b'M', b'1', ..] => {
            Err(Refusal::new("is in CatBoost's binary format; save it with `format=\"json\"`"))
        }
        // It may have no mark, but its booster's name follows a count whose high bytes are 0.
        _ if bytes.starts_with(b"binf") || top.contains("\0\0\0\0gbtree") => {
            Err(Refusal::new("is in XGBoost's old binary format; save it as .ubj or .json"))
        }
        #[cfg(feature = "onnx")]
        [0x08, ..] => onnx::model(foreign()?).map(Some),
        #[cfg(not(feature = "onnx"))]
        [0x08, ..] => Err(Refusal::new(
            "is ONNX, which needs dtree's Cargo feature `onnx`; turn it on, or convert the file with `dtree import`",
        )),
        [b'{', b'L' | b'l' | b'I' | b'i' | b'U', ..] => {
            ubjson::from_slice::<Document>(foreign()?).map_err(Refusal::damaged)?.model()
        }
        _ if top.lines().next() == Some("tree") => {
            lightgbm::model(&String::from_utf8_lossy(foreign()?)).map(Some)
        }
        _ if top.starts_with("booster[0]")
            || top.starts_with('[') && top.contains("\"nodeid\"") =>
        {
            Err(Refusal::new(
                "is XGBoost's `dump_model`, which lacks the base score; write it with `save_model`",
            ))
        }
        _ if top.contains("\"dtree-model\"") || !top.trim_start().starts_with('{') => Ok(None),
        _ => from_json(foreign()?),
    }
}

fn from_json(bytes: &[u8]) -> Read<Option<Foreign>> {
    let error = match serde_json::from_slice::<Document>(bytes) {
        Ok(document) => return document.model(),
        Err(error) => error,
    };
    if String::from_utf8_lossy(bytes).contains("\"dtree-model\"") {
        return Ok(None);
    }
    match xgboost::repaired(bytes) {
        Some(json) => serde_json::from_slice::<Document>(&json).map_err(Refusal::damaged)?.model(),
        None => Err(Refusal::damaged(error)),
    }
}
