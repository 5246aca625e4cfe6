//! Columns that stand in the names of a file's folders, as in `sales/region=north/part.parquet`.

use std::path::Path;

use dtree_model::text::normalized;
use percent_encoding::percent_decode_str;

/// What Hive, Spark and Arrow name the folder of a missing value.
const MISSING: &str = "__HIVE_DEFAULT_PARTITION__";

/// A column that has one value throughout a file.
pub(super) struct Partition {
    pub column: String,
    pub value: String,
}

/// Those of the folders right above a file, from the outermost.
pub(super) fn of(path: &Path) -> Vec<Partition> {
    let decoded = |text| normalized(&percent_decode_str(text).decode_utf8_lossy());
    let mut partitions = Vec::new();
    for folder in path.iter().rev().skip(1) {
        let Some((column, value)) = folder.to_str().and_then(|name| name.split_once('=')) else {
            break;
        };
        let value = if value == MISSING { String::new() } else { decoded(value) };
        partitions.insert(0, Partition { column: decoded(column), value });
    }
    partitions
}
