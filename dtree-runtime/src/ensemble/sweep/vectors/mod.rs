//! The sweep's kernels, each written once for every set of vector instructions.

mod bytes;
mod leaves;

pub(super) use bytes::{bytes_of_group, bytes_of_row};
pub(super) use leaves::{across_rows, across_trees};
