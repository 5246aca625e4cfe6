//! Empties the cache of trained modules whenever the code that made them changes.
//!
//! The generator and the learner are build dependencies for that reason alone: Cargo runs this
//! script again each time it rebuilds either of them.

use std::{env, fs, io, path::PathBuf};

use dtree_build as _;

fn main() -> io::Result<()> {
    let cache = PathBuf::from(env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?).join("cache");
    if cache.exists() {
        fs::remove_dir_all(&cache)?;
    }
    println!("cargo::rerun-if-changed=src");
    fs::create_dir(cache)
}
