//! What pandas records beside the columns, and Parquet's own types do not say.

use std::collections::HashMap;

use parquet::file::metadata::ParquetMetaData;
use serde_json::Value;

use super::values::Meaning;

#[derive(Default)]
pub(super) struct Pandas {
    index: Vec<Value>,
    /// By the name in the file.
    columns: HashMap<String, Value>,
}

impl Pandas {
    pub(super) fn of(metadata: &ParquetMetaData) -> Option<Self> {
        let entries = metadata.file_metadata().key_value_metadata()?;
        let text = entries.iter().find(|entry| entry.key == "pandas")?.value.as_ref()?;
        let described: Value = serde_json::from_str(text).ok()?;
        let named = |column: &Value| Some((column["field_name"].as_str()?.into(), column.clone()));
        Some(Self {
            index: described["index_columns"].as_array()?.clone(),
            columns: described["columns"].as_array()?.iter().filter_map(named).collect(),
        })
    }

    pub(super) fn is_index(&self, name: &str) -> bool {
        self.index.iter().any(|each| each == name)
    }

    /// Whole numbers may be categories, or a duration's ticks, which become seconds.
    pub(super) fn meaning(&self, name: &str, stored: Meaning) -> Meaning {
        let (Some(column), Meaning::Number(ty)) = (self.columns.get(name), stored) else {
            return stored;
        };
        match column["numpy_type"].as_str() {
            _ if ty.is_float() => stored,
            _ if column["pandas_type"] == "categorical" => Meaning::Codes(ty),
            Some("timedelta64[s]") => Meaning::Decimal(0),
            Some("timedelta64[ms]") => Meaning::Decimal(3),
            Some("timedelta64[us]") => Meaning::Decimal(6),
            Some("timedelta64[ns]") => Meaning::Decimal(9),
            _ => stored,
        }
    }
}
