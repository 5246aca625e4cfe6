//! What pandas and Arrow record beside the columns, and Parquet's own types do not say.

use std::collections::{HashMap, HashSet};

use base64::prelude::{BASE64_STANDARD, Engine};
use parquet::file::metadata::ParquetMetaData;
use polars_arrow_format::ipc::planus::ReadAsRoot;
use polars_arrow_format::ipc::{MessageHeaderRef, MessageRef, TimeUnit, TypeRef};
use serde_json::Value;

use super::values::Meaning;

/// An Arrow message follows a marker and its length.
const PREFIX_BYTES: usize = 8;

pub(super) struct Annotations {
    /// The columns that hold pandas' index, and its categories.
    index: HashSet<String>,
    categories: HashSet<String>,
    /// By a duration's name: the decimal places of a second that it counts.
    durations: HashMap<String, i32>,
}

impl Annotations {
    pub(super) fn of(metadata: &ParquetMetaData) -> Self {
        let entries = metadata.file_metadata().key_value_metadata();
        let text = |key| entries?.iter().find(|entry| entry.key == key)?.value.as_deref();
        let pandas: Value =
            text("pandas").and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default();
        let listed = |key| pandas[key].as_array().into_iter().flatten();
        let name = |name: &Value| name.as_str().map(String::from);
        let categories = listed("columns").filter(|each| each["pandas_type"] == "categorical");
        Self {
            index: listed("index_columns").filter_map(name).collect(),
            categories: categories.filter_map(|each| name(&each["field_name"])).collect(),
            durations: text("ARROW:schema").and_then(durations).unwrap_or_default(),
        }
    }

    pub(super) fn is_index(&self, name: &str) -> bool {
        self.index.contains(name)
    }

    /// Whole numbers may be categories, or a duration's ticks, which become seconds.
    pub(super) fn meaning(&self, name: &str, stored: Meaning) -> Meaning {
        match (stored, self.durations.get(name)) {
            (Meaning::Number(_), Some(&places)) => Meaning::Decimal(places),
            (Meaning::Number(ty), _) if !ty.is_float() && self.categories.contains(name) => {
                Meaning::Codes(ty)
            }
            _ => stored,
        }
    }
}

fn durations(text: &str) -> Option<HashMap<String, i32>> {
    let bytes = BASE64_STANDARD.decode(text).ok()?;
    let message = MessageRef::read_as_root(bytes.get(PREFIX_BYTES..)?).ok()?;
    let MessageHeaderRef::Schema(schema) = message.header().ok()?? else { return None };
    let fields = schema.fields().ok()??.into_iter().flatten();
    let each = fields.filter_map(|field| {
        let TypeRef::Duration(duration) = field.type_().ok()?? else { return None };
        let places = match duration.unit().ok()? {
            TimeUnit::Second => 0,
            TimeUnit::Millisecond => 3,
            TimeUnit::Microsecond => 6,
            TimeUnit::Nanosecond => 9,
        };
        Some((field.name().ok()??.into(), places))
    });
    Some(each.collect())
}
