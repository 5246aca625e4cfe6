//! The largest inputs that are accepted. `docs/data.md` states them for users.

pub(crate) const FILE_BYTES: u64 = 16 << 30;
/// JSON, saved models included, is parsed in memory.
pub(crate) const JSON_BYTES: usize = 2 << 30;
pub(crate) const RECORD_BYTES: usize = 16 << 20;
/// A presorted entry has 26 bits for its row.
pub(crate) const ROWS: usize = 50_000_000;
pub(crate) const COLUMNS: usize = 20_000;
pub(crate) const CELLS: usize = 1_000_000_000;
/// A presorted entry has 12 bits for its class.
pub(crate) const LABELS: usize = 4_096;
/// A text column with more labels is a feature only on request.
pub(crate) const LABELS_BY_DEFAULT: usize = 1_000;
/// A chain of splits takes time in proportion to rows times depth.
pub(crate) const DEPTH: usize = 4_096;
/// Sums of the fourth powers of a regression target, which a standard error needs, stay finite.
pub(crate) const MAGNITUDE: f64 = 1e50;
