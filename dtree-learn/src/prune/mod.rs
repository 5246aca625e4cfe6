//! The ways of cutting a grown tree back.

pub(crate) mod cost_complexity;
pub(crate) mod error_based;
pub(crate) mod held_out;
pub(crate) mod recount;
pub(crate) mod size;
