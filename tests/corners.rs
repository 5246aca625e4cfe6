//! Generated code under unusual flags, names and sizes, and what a saved model may claim.

mod support;

use std::process::{Command, Output};

use dtree_build::{Host, Module};
use dtree_learn::{Model, Options, Table};
use dtree_options::Layout;
use support::{Package, ROOT, printed, text};

fn trained(csv: &str, options: &Options) -> Model {
    dtree_learn::train(&Table::parse(csv, options).unwrap(), options).unwrap().model
}

/// Builds `main` with a header named `m`, and runs it if it builds.
fn run_c(package: &Package, model: &Model, main: &str, flags: &str) -> Result<String, String> {
    package.write("m.h", dtree_build::header(model, "m", Some(Layout::Table)).unwrap());
    package.write(
        "main.c",
        format!(
            "#include <math.h>\n#include <stdio.h>\n#include \"m.h\"\nint main(void) {{ {main} }}"
        ),
    );
    let run =
        |command: &mut Command| -> Output { command.current_dir(&package.0).output().unwrap() };
    let built = run(Command::new("cc").args(flags.split(' ')).args(["main.c", "-o", "main"]));
    if !built.status.success() {
        return Err(text(&built.stderr));
    }
    Ok(printed(run(&mut Command::new(package.0.join("main")))))
}

/// `x,y`, where both need 64 bits.
fn doubles() -> String {
    let row =
        |row: u32| format!("{:?},{:?}\n", f64::from(row) / 7.0, f64::from(row * row % 31) / 3.0);
    "x,y\n".to_owned() + &(0..200).map(row).collect::<String>()
}

#[cfg(unix)]
#[test]
fn a_header_is_right_or_does_not_compile_under_loose_floating_point() {
    let package = Package::new("loose-floats", "");
    let forest = trained(&doubles(), &Options::new().algo("forest").trees(7));
    let main = r#"for (int x = 0; x < 28; x++) { m_features row = {x}; printf("%a\n", m_predict(&row)); }"#;
    let strict = run_c(&package, &forest, main, "-O0").unwrap();
    assert_eq!(
        run_c(&package, &forest, main, "-O2 -freciprocal-math -fno-signed-zeros"),
        Ok(strict.clone())
    );

    // clang passes over this flag.
    match run_c(&package, &forest, main, "-O2 -fsingle-precision-constant") {
        Ok(answers) => assert_eq!(answers, strict),
        Err(message) => assert!(message.contains("needs_double_precision_constants"), "{message}"),
    }
    // A compiler whose `double` has 32 bits, and which does not say so.
    package.write(
        "narrow.h",
        "#include <math.h>\n#include <stdio.h>\n#define double float\n#undef __SIZEOF_DOUBLE__",
    );
    let message = run_c(&package, &forest, "", "-include narrow.h").unwrap_err();
    assert!(message.contains("needs_a_double_of_64_bits"), "{message}");
}

#[cfg(unix)]
#[test]
fn a_header_avoids_macros_and_reaches_fields_by_their_offsets() {
    let package = Package::new("macro-names", "");
    let csv = "small,math_errhandling,near,y\n0,0,0,a\n1,0,0,b\n0,1,0,c\n0,0,1,d\n";
    let model = trained(csv, &Options::new().prune("none"));
    let main = r#"m_features row = {0, 0, 1}; printf("%s", m_label(m_predict(&row)));"#;
    assert_eq!(run_c(&package, &model, main, "-O2 -Dsmall=char -Dnear=").as_deref(), Ok("d"));
    let header = std::fs::read_to_string(package.0.join("m.h")).unwrap();
    assert!(header.contains("(const char *)row + offsetof(m_features, "), "{header}");
}

#[test]
fn a_long_path_remembers_nan_and_a_wide_batch_keeps_to_its_stack() {
    let package = Package::plain("corners");
    // Each row is split off in turn, and only the last ones need `late`.
    let chain: String = (0..300).map(|row| format!("{row},0.5,{}\n", row % 2)).collect();
    package.write("chain.csv", format!("x,late,y\n{chain}299,1.5,0\n"));
    let mut random = fastrand::Rng::with_seed(1);
    let mut wide: String = (0..200).map(|column| format!("x{column},")).collect();
    wide += "y\n";
    for _ in 0..1500 {
        wide.extend((0..200).map(|_| format!("{},", random.u8(..))));
        wide += ["a\n", "b\n"][usize::from(random.bool())];
    }
    package.write("wide.csv", wide);
    package.write("src/main.rs", r#"
        dtree::dtree!(file = "chain.csv", algo = "cart", prune = "none", features = [x, late]);
        dtree::dtree!(file = "wide.csv", algo = "boost", trees = 40, early_stopping = false, name = boosted);
        dtree::dtree!(file = "wide.csv", algo = "forest", trees = 9, name = forest);
        fn main() {
            let steps: Vec<_> = chain::explain(&chain::Features { x: 299, late: f32::NAN }).collect();
            print!("{} {}", steps.len() > 128, steps.last().unwrap());
            let batches = || {
                let rows = vec![boosted::Features::from([0; 200]); 300];
                boosted::predict_batch(&rows, &mut [boosted::Y::A; 300]);
                let rows = vec![forest::Features::from([0; 200]); 300];
                forest::predict_batch(&rows, &mut [forest::Y::A; 300]);
            };
            std::thread::Builder::new().stack_size(384 << 10).spawn(batches).unwrap().join().unwrap();
        }"#);
    assert_eq!(package.cargo("run"), "true late is missing");
}

#[test]
fn a_saved_score_passes_a_gate_only_if_its_rows_chose_nothing() {
    let package = Package::new("saved-gates", "");
    let data = Options::new().file(format!("{ROOT}/data/credit_g.csv"));
    let forest = || data.clone().algo("forest").trees(20);
    let recipes = [
        (forest(), true),
        (forest().threshold([("recall", 0.5)]), false),
        (forest().threshold([("recall", 0.5)]).folds(2).min_score(0.5), true),
        (forest().max_bytes(500), false),
        (data.clone().algo("boost"), false),
    ];
    for (recipe, passes) in recipes {
        let path = package.write("model.json", Model::train(&recipe).unwrap().to_json());
        let gated = Options::new().model(path).min_score(0.5);
        match Module::compile(&gated, Host::Macro) {
            Ok(_) => assert!(passes, "{recipe}"),
            Err(error) => {
                assert!(!passes && error.to_string().contains("chose nothing"), "{error}")
            }
        }
    }
}
