//! The saved model that `docs/model-format.md` describes.

mod checksum;
mod document;
mod layout;
mod load;
mod save;

const FORMAT: &str = "dtree-model";
const VERSION: u64 = 2;
