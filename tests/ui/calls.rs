//! What the macro accepts, and the one error that each mistake gives.

use std::fs;
use std::path::Path;

#[test]
fn calls() {
    // trybuild compiles each case in a package of its own, and paths are relative to that.
    let package = Path::new(env!("CARGO_TARGET_TMPDIR")).join("../tests/trybuild/ui");
    fs::create_dir_all(&package).unwrap();
    for file in ["data", "../../data"]
        .into_iter()
        .flat_map(|folder| fs::read_dir(folder).unwrap())
        .flatten()
    {
        fs::copy(file.path(), package.join(file.file_name())).unwrap();
    }
    fs::copy("../../dtree-learn/tests/models/penguins-1.json", package.join("saved.json")).unwrap();
    let cases = trybuild::TestCases::new();
    cases.pass("tests/ui/pass/*.rs");
    cases.compile_fail("tests/ui/fail/*.rs");
}
