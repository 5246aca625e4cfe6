//! The largest inputs that are accepted. `docs/data.md` states them for users.

/// Of a data file.
pub const FILE_BYTES: u64 = 16 << 30;
/// JSON, saved models included, is parsed in memory.
pub const JSON_BYTES: usize = 2 << 30;
/// Of another library's model.
pub const IMPORT_BYTES: usize = 512 << 20;
/// Of all its trees together.
pub const IMPORT_NODES: usize = 8_000_000;
/// Of one row.
pub const RECORD_BYTES: usize = 16 << 20;
/// A presorted entry has 26 bits for its row.
pub const ROWS: usize = 50_000_000;
/// Of a table.
pub const COLUMNS: usize = 20_000;
/// Rows times columns.
pub const CELLS: usize = 1_000_000_000;
/// A presorted entry has 12 bits for its class.
pub const LABELS: usize = 4_096;
/// A text column with more labels is a feature only on request.
pub const LABELS_BY_DEFAULT: usize = 1_000;
/// A chain of splits takes time in proportion to rows times depth.
pub const DEPTH: usize = 4_096;
/// Sums of the fourth powers of a regression target, which a standard error needs, stay finite.
pub const MAGNITUDE: f64 = 1e50;
/// Some target must be this large, so that the squared errors do not all vanish.
pub const LEAST_MAGNITUDE: f64 = 1e-150;
