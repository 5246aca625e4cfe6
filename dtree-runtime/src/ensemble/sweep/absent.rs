//! Stands in for the kernels on targets that never sweep, so that they need no library of vectors.

use super::{LANES, Steps, Sweep};
use crate::ensemble::{BLOCK, Cells, GROUP};

pub(super) fn bytes_of_group(
    _: &Sweep,
    _: &[Cells],
    _: usize,
    _: &mut [[[u8; GROUP]; BLOCK / GROUP]],
) {
    unreachable!()
}

pub(super) fn bytes_of_row(_: &Sweep, _: &[Option<u64>], _: &mut [[u32; 2]], _: &mut [u8; 256]) {
    unreachable!()
}

pub(super) fn across_rows(_: &[Steps], _: usize, _: bool, _: &[[u8; BLOCK]], _: &mut [u8; BLOCK]) {
    unreachable!()
}

pub(super) fn across_trees(_: &[Steps], _: bool, _: &[u8; 256], _: usize, _: &mut [u8; LANES]) {
    unreachable!()
}
