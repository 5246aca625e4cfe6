//! The macro and the builder in whole packages: what Cargo rebuilds, and what the output assumes.

mod support;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use dtree_learn::Options;
use support::{Package, ROOT, cargo, printed, target, text};

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

fn builder_main(calls: &str) -> String {
    format!("//! Trains.\nfn main() -> Result<(), dtree_build::Error> {{\n{calls}\nOk(())\n}}")
}

#[test]
fn the_macro_and_the_builder_give_the_same_tree() {
    let package = Package::plain("first-example");
    package.write("iris.csv", fs::read(format!("{ROOT}/data/iris.csv")).unwrap());
    package.write("build.rs", builder_main(r#"dtree_build::Builder::new("iris.csv").algo(dtree_build::Algo::C45).alpha(0.05).compile()?;"#));
    package.write("src/main.rs", r#"
        mod built { include!(concat!(env!("OUT_DIR"), "/iris.rs")); }
        fn main() {
            dtree::dtree!(file = "iris.csv", algo = "c45", alpha = 0.05);
            let flower = iris::Features { sepal_length: 5.1, sepal_width: 3.5, petal_length: 1.4, petal_width: 0.2 };
            assert_eq!(iris::predict(&flower), iris::Species::Setosa);
            assert_eq!(iris::INFO, built::iris::INFO);
            for step in 0..5000 {
                let row = [5.0, 3.0, (step / 70) as f32 / 10.0, (step % 70) as f32 / 20.0];
                assert!(iris::explain(&row.into()).eq(built::iris::explain(&row.into())));
                assert_eq!(iris::predict(&row.into()).label(), built::iris::predict(&row.into()).label());
            }
        }"#);
    package.cargo("run");
}

#[test]
fn data_is_watched_and_never_kept() {
    let rows =
        |label: &str| format!("x,secret,y\n1,private-cell-one,{label}\n2,private-cell-two,z\n");
    let by_macro = r#"dtree::dtree!(file = "rows.csv", ignore = ["secret"]);"#;
    for (name, item) in [
        ("watched_macro", by_macro),
        ("watched_builder", r#"include!(concat!(env!("OUT_DIR"), "/rows.rs"));"#),
    ] {
        let package = Package::plain(name);
        if item != by_macro {
            package.write(
                "build.rs",
                builder_main(
                    r#"dtree_build::Builder::new("rows.csv").ignore(["secret"]).compile()?;"#,
                ),
            );
        }
        package.write("src/lib.rs", item);
        package.write(
            "src/main.rs",
            format!(r#"fn main() {{ print!("{{}}", {name}::rows::predict(&[1].into())); }}"#),
        );
        let run = || {
            let output = package.try_cargo("run");
            (text(&output.stderr).contains(&format!("Compiling {name}")), printed(output))
        };
        for label in ["first", "second"] {
            package.write("rows.csv", rows(label));
            assert_eq!(run(), (true, label.into()));
            package.write("unrelated.txt", label);
            assert_eq!(run(), (false, label.into()));
        }
        let artifacts: Vec<_> = files(&target())
            .into_iter()
            .filter(|path| path.to_string_lossy().contains(name))
            .collect();
        assert!(artifacts.iter().any(|path| path.extension().is_some_and(|end| end == "rlib")));
        for path in artifacts {
            assert!(!text(&fs::read(&path).unwrap()).contains("private-cell"), "{path:?}");
        }
    }
}

#[test]
fn editing_code_does_not_train_again() {
    let package = Package::plain("cached");
    let marker = format!("run{}", std::time::UNIX_EPOCH.elapsed().unwrap().as_nanos());
    package.write("rows.csv", format!("x,y\n1,{marker}\n2,z\n"));
    let run = |edit: u8| {
        package.write("src/main.rs", format!(r#"dtree::dtree!(file = "rows.csv"); fn main() {{ print!("{edit} {{}}", rows::INFO.rows); }}"#));
        package.cargo("run")
    };
    assert_eq!(run(1), "1 2");
    let is_own = |path: &PathBuf| {
        path.parent().unwrap().ends_with("out/cache")
            && fs::read_to_string(path).is_ok_and(|entry| entry.contains(&marker))
    };
    let entry = files(&target().join("debug/build")).into_iter().find(is_own).unwrap();
    let (written, whole) =
        (|| entry.metadata().unwrap().modified().unwrap(), fs::read_to_string(&entry).unwrap());
    let first = written();
    assert_eq!((run(2), written()), ("2 2".into(), first));
    for (edit, damaged) in
        [(3, whole.replacen("2,", "9,", 99)), (4, whole[..whole.len() / 2].into())]
    {
        assert_ne!(damaged, whole);
        fs::write(&entry, damaged).unwrap();
        assert_eq!(run(edit), format!("{edit} 2"));
        assert_eq!(fs::read_to_string(&entry).unwrap(), whole);
    }
    package.write("rows.csv", format!("x,y\n1,{marker}\n3,z\n4,z\n"));
    assert_eq!(run(5), "5 3");
}

#[test]
fn a_member_reads_its_own_file_through_a_renamed_dependency() {
    let package = Package::new("outer", "members = [\"member\"]");
    package.write("src/lib.rs", "");
    package.write("rows.csv", "x,y\n1,decoy\n2,z\n");
    package.manifest(
        "member/Cargo.toml",
        "member",
        "[dependencies]\ntrees = { package = \"dtree-ml\", {dtree} }",
    );
    let manifest = fs::read_to_string(package.0.join("member/Cargo.toml")).unwrap();
    package.write("member/Cargo.toml", manifest.replace("2024", "2018"));
    package.write("member/src/main.rs", r#"trees::dtree!(file = "rows.csv"); fn main() { print!("{}", rows::predict(&[1].into())); }"#);
    let missing = text(&package.try_cargo("run -p member").stderr);
    assert!(
        missing.contains(&format!(
            "cannot read {}",
            package.0.join("member").join("rows.csv").display()
        )),
        "{missing}"
    );
    package.write("member/rows.csv", "x,y\n1,own\n2,z\n");
    assert_eq!(package.cargo("run -p member"), "own");
}

const HOSTILE_LABELS: [&str; 19] = [
    "??/",
    "$$ @code",
    "missing",
    "<=50K",
    ">50K",
    "A+",
    "A-",
    "Self",
    "猫",
    "*/",
    "```",
    "a\nb",
    "\\",
    "<b>",
    "a\u{202e}b",
    "=1+1",
    "\"",
    "{",
    "None",
];

#[test]
fn any_text_compiles_under_strict_lints_and_stays_text() {
    let package = Package::plain("strict");
    let row = |(index, label): (usize, &&str)| {
        let label = format!("\"{}\"", label.replace('"', "\"\""));
        format!(
            "{index},3.1,true,{label},{label},{label},{label},{label},{},{label},{label}\n",
            index % 3
        )
        .repeat(3)
    };
    let rows: String = HOSTILE_LABELS.iter().enumerate().map(row).collect();
    package.write("hostile.csv", format!("type,self,2nd,a b,a_b,features,option,model,年龄,\"*/ ``` [x] <i>\n//!\",result\n{rows}"));
    package.write("pi.csv", "x,y\n3.1,true\n3.18,false\n");
    let sets = ["hostile.csv", "pi.csv"].map(String::from).into_iter().chain(
        ["penguins", "credit_g", "diabetes", "weather"]
            .map(|name| format!("{ROOT}/data/{name}.csv")),
    );
    let (mut items, mut calls, mut program) =
        (String::new(), String::new(), support::program::Program::new("strict-c"));
    for (index, file) in sets.enumerate() {
        let task = if file.contains("diabetes") { "regression" } else { "classification" };
        let base = || Options::new().file(&file).task(task);
        let recipes = [
            ("branches_multiway", base().prune("none").split("multiway")),
            ("branches_subset", base().prune("none")),
            ("table", base().prune("none").layout("table").serde(true).optional(index % 2 == 0)),
            ("ensemble", base().algo(["forest", "boost"][index % 2]).trees(2)),
            ("budget", base().algo(["boost", "forest"][index % 2]).trees(2).max_bytes(900)),
        ];
        for (name, options) in recipes {
            if index == 0 {
                let table =
                    dtree_learn::Table::read(&options.clone().relative_to(&package.0)).unwrap();
                let options = options.clone().without("file");
                program.add_header(
                    &dtree_learn::train(&table, &options).unwrap().model,
                    table.rows(),
                    None,
                );
            }
            let methods: String =
                options.iter().map(|(option, value)| format!(".{option}({value})")).collect();
            items += &format!(
                "dtree::dtree!({options}, name = {name}_{index}, allow = [leak, single_leaf]);\n"
            );
            items +=
                &format!("include!(concat!(env!(\"OUT_DIR\"), \"/built_{name}_{index}.rs\"));\n");
            calls += &format!(
                "dtree_build::Builder::default(){methods}.name(\"built_{name}_{index}\").compile()?;\n"
            );
        }
    }
    program.check_headers();
    package.write("build.rs", builder_main(&calls));
    package.write(
        "src/lib.rs",
        format!(
            r#"//! Strict.
        #![no_std]
        #![deny(warnings, clippy::pedantic)]
        #![forbid(unsafe_code, missing_docs)]
        /// Shadows the prelude's.
        pub struct Option;
        {items}
        #[test]
        fn labels_come_back() {{
            use branches_subset_0::Result;
            for label in {HOSTILE_LABELS:?} {{
                assert_eq!(Result::from_label(label).map(Result::label), Some(label));
            }}
        }}"#
        ),
    );
    package.cargo("test");
    printed(cargo(&package.0, "doc --no-deps").env("RUSTDOCFLAGS", "-Dwarnings").output().unwrap());
    let page =
        fs::read_to_string(target().join("doc/strict/branches_subset_0/enum.Result.html")).unwrap();
    assert!(page.contains("<code>&lt;b&gt;</code>"));
    // Clippy is an optional part of a toolchain, but CI must have it.
    if std::env::var_os("CI").is_some() || package.try_cargo("clippy --version").status.success() {
        package.cargo("clippy");
    } else {
        // Past the test harness, which would hide it.
        writeln!(
            std::io::stderr(),
            "warning: Clippy is not installed, so its lints were not tried on generated code"
        )
        .unwrap();
    }
}

#[test]
fn a_callers_own_macros_lints_and_names_do_no_harm() {
    let manifest = "[dependencies]\ndtree-ml = { {dtree} }";
    let package = Package::new("own-names", manifest);
    let renamed = Package::new(
        "own-crate-name",
        &manifest.replace("dtree-ml = {", "dt = { package = \"dtree-ml\","),
    );
    let call = format!(
        "dtree_build::Builder::new({:?}).prune(\"none\")",
        format!("{ROOT}/data/penguins.csv")
    );
    package.write("dtree.csv", "x,y\n-9999,a\n2,b\n3,b\n");
    package.write("build.rs", builder_main(&format!("{call}.compile()?;")));
    package.write("src/main.rs", r#"#![forbid(dead_code)]
        #![deny(warnings)]
        macro_rules! matches { () => {} }
        macro_rules! select { () => {} }
        include!(concat!(env!("OUT_DIR"), "/penguins.rs"));
        dtree::dtree!(file = "dtree.csv", missing = [-9_999]);
        fn main() { matches!(); select!(); print!("{}", dtree_::predict(&dtree_::Features { x: None })); }"#);
    assert_eq!(package.cargo("run"), "a");
    renamed.write("build.rs", builder_main(&format!("{call}.runtime(\"::dt\").compile()?; {call}.name(\"old\").runtime(\"::dt::runtime\").compile()?;")));
    renamed.write("src/lib.rs", r#"include!(concat!(env!("OUT_DIR"), "/penguins.rs")); include!(concat!(env!("OUT_DIR"), "/old.rs"));"#);
    renamed.cargo("build");
}

#[test]
fn the_macro_gives_notes_and_refuses_what_rustc_cannot_take() {
    let package = Package::plain("macro-limits");
    let build = |source: &str| {
        package.write("src/lib.rs", source);
        text(&package.try_cargo("build").stderr)
    };
    package.write("rows.csv", "x,y\n# pause\n1,a\n2,b\n");
    let noted = build("#![deny(warnings)]\ndtree::dtree!(file = \"rows.csv\");");
    assert!(
        noted.contains("rows.csv: skipped 1 comment (line 2)") && noted.contains("Finished"),
        "{noted}"
    );
    let escaped = build(r#"dtree::dtree!(file = "data\iris.csv");"#);
    assert!(
        escaped.contains("due to 1 previous error") && !escaped.contains("panicked"),
        "{escaped}"
    );
    // A sparse file takes no room.
    fs::File::create(package.0.join("huge.csv")).unwrap().set_len(4 << 30).unwrap();
    let huge = build("dtree::dtree!(file = \"huge.csv\");");
    fs::remove_file(package.0.join("huge.csv")).unwrap();
    assert!(huge.contains("train on it in build.rs"), "{huge}");
}

#[test]
fn a_library_links_with_its_own_panic_handler_and_no_allocator() {
    let package = Package::new(
        "bare",
        "[lib]\ncrate-type = [\"staticlib\"]\n[dependencies]\ndtree-ml = { {dtree} }\n[profile.dev]\npanic = \"abort\"",
    );
    package.write("src/lib.rs", format!(r#"#![no_std]
        dtree::dtree!(file = {:?});

        #[unsafe(no_mangle)]
        pub fn use_everything(rows: &[penguins::Features], answers: &mut [penguins::Species]) -> (usize, f32) {{
            penguins::predict_batch(rows, answers);
            (penguins::explain(&rows[0]).count(), penguins::predict_proba(&rows[0])[0])
        }}

        #[panic_handler]
        fn halt(_: &core::panic::PanicInfo) -> ! {{
            loop {{}}
        }}"#, format!("{ROOT}/data/penguins.csv")));
    package.cargo("build");
}

#[test]
fn warnings_and_errors_reach_cargo_as_text() {
    let package = Package::plain("messages");
    package.write("src/lib.rs", "");
    package.write("rows.csv", "x,y\n1,a\n2,\n3,b\n");
    package.write("build.rs", builder_main(r#"dtree_build::Builder::new("rows.csv").compile()?;"#));
    assert!(
        text(&package.try_cargo("build").stderr)
            .contains("rows: 1 row has no target and was skipped")
    );
    package.write("build.rs", builder_main(r#"dtree_build::Builder::new("rows.csv").target("why\ncargo::error=injected").compile()?;"#));
    let errors = text(&package.try_cargo("build").stderr);
    assert!(
        errors.contains(r"Error: no column `why\ncargo::error=injected`")
            && !errors.contains("panicked"),
        "{errors}"
    );
}
