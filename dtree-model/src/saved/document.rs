//! A saved model, entry for entry. Version 2 only adds entries to version 1, so these read both.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize, Serializer};

use crate::SavedOption;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Document {
    pub format: String,
    pub version: u64,
    pub rows: usize,
    pub recipe: String,
    pub criterion: String,
    pub alpha: f64,
    pub max_bytes: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metric: Option<String>,
    pub score: f64,
    pub scored_on: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub scores: Vec<(String, f64)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub importances: Vec<f64>,
    pub notes: Vec<String>,
    pub reading: BTreeMap<String, SavedOption>,
    pub features: Vec<SavedField>,
    pub target: SavedField,
    pub classes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub positive: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub threshold: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ensemble: Option<SavedEnsemble>,
    pub nodes: Vec<SavedNode>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checksum: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedField {
    pub name: String,
    pub column: String,
    #[serde(rename = "type")]
    pub ty: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub optional: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub labels: Option<Vec<String>>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedEnsemble {
    pub base: Vec<f64>,
    pub sum: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub divisor_and_factor: Option<[f64; 2]>,
    pub link: String,
    pub link_scale: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cut: Option<(usize, f64)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub precedence: Vec<usize>,
    pub trees: Vec<usize>,
}

/// A feature's values are strings, since many JSON tools would round a 64-bit number.
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedNode {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub feature: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at_most: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub among: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub each: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub missing: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counts: Option<Vec<(u32, Amount)>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mean: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rows: Option<Amount>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub impurity: Option<Amount>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shares: Option<Vec<(u32, f32)>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<f64>,
}

/// A number that is written without a point if it is whole.
#[derive(Clone, Copy, Deserialize)]
pub(super) struct Amount(pub f64);

impl Serialize for Amount {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.fract() == 0.0 && self.0.abs() < 1e15 {
            true => serializer.serialize_i64(self.0 as i64),
            false => serializer.serialize_f64(self.0),
        }
    }
}
