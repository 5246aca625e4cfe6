//! Gives each build of the macro a name of its own, which the cache's keys include.
//!
//! The generator and the learner are build dependencies for that reason alone: Cargo runs this
//! script again each time it rebuilds either of them.

use std::time::UNIX_EPOCH;

use dtree_build as _;

fn main() {
    println!("cargo::rerun-if-changed=src");
    println!(
        "cargo::rustc-env=DTREE_GENERATOR={}",
        UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos()
    );
}
