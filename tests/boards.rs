//! Headers on emulated boards, and Rust on 16-bit targets. These need cross compilers and
//! emulators, so they run only with `--ignored`.

mod support;

use std::process::Command;

use dtree_learn::schema::{Field, FieldType, Key, Number};
use dtree_learn::{Datum, Model, Options, Table};
use support::program::{Row, interpreted, probes};
use support::{Package, ROOT, printed, target, text};

const ROWS: usize = 100;

fn data(name: &str) -> Options {
    Options::new().file(format!("{ROOT}/data/{name}.csv"))
}

fn initialiser((field, key): (&Field, &Option<Key>)) -> String {
    match (&field.ty, key.map(|key| (key, field.ty.datum(key)))) {
        (FieldType::Category(labels), value) => {
            value.map_or(labels.len() as Key, |value| value.0).to_string()
        }
        (_, None) if field.is_float() => "NaN".into(),
        (_, Some((_, Datum::Number(Number::F32(value))))) if value.is_finite() => {
            format!("{value:e}f")
        }
        (_, Some((_, value))) if field.is_float() || !field.optional => value.to_string(),
        (_, value) => value.map_or("{0, 0}".into(), |value| format!("{{1, {}}}", value.1)),
    }
}

/// The answer's bits or class, and the probabilities' bits, as `board.c` folds them.
fn digest(model: &Model, keys: &Row) -> u32 {
    let (row, schema) = (interpreted(model, keys), model.schema());
    let class = (0..schema.classes.len()).position(|class| schema.class(class) == row.predict());
    let answer = class
        .map_or_else(|| (row.predict().as_f64().unwrap() as f32).to_bits(), |class| class as u32);
    row.predict_proba()
        .iter()
        .fold(answer, |digest, share| digest.wrapping_mul(31).wrapping_add(share.to_bits()))
}

#[test]
#[ignore = "needs arm-none-eabi-gcc, qemu-system-arm, avr-gcc and simavr"]
fn headers_give_the_interpreters_answers_on_a_cortex_m0_and_an_avr() {
    let package = Package::new("boards", "");
    let recipes = [
        data("penguins"),
        data("credit_g"),
        data("shuttle_sample").types("i16"),
        data("diabetes").task("regression"),
    ];
    let kinds = |base: Options| {
        let [forest, boost] = ["forest", "boost"].map(|algo| base.clone().algo(algo));
        [
            base.max_leaves(40).alpha(0),
            forest.clone().trees(3).max_leaves(9),
            boost.clone().trees(3).max_leaves(5),
            forest.max_bytes(600),
            boost.max_bytes(600),
        ]
    };
    for (index, options) in recipes.into_iter().flat_map(kinds).enumerate() {
        let table = Table::read(&options).unwrap();
        let model = dtree_learn::train(&table, &options).unwrap().model;
        let (layout, rows) = (
            [dtree_options::Layout::Table, dtree_options::Layout::Branches][index % 2],
            probes(&model, table.rows()),
        );
        let row = |keys: &Row| {
            let fields = Vec::from_iter(model.schema().features.iter().zip(keys).map(initialiser));
            format!("{{{{{}}}, {}u}},\n", fields.join(", "), digest(&model, keys))
        };
        package.write("model.h", dtree_build::header(&model, "model", Some(layout)).unwrap());
        package.write(
            "rows.h",
            rows.iter().step_by(rows.len().div_ceil(ROWS)).map(row).collect::<String>(),
        );
        package.write("main.c", include_str!("support/board.c"));
        package.write("shuttle.h", "");
        for board in ["microbit", "uno"] {
            let example = format!("{ROOT}/examples/firmware-c");
            let output = Command::new("make")
                .args(["-f", &format!("{example}/Makefile"), "--old-file=shuttle.h", board])
                .env("CPATH", example)
                .current_dir(&package.0)
                .output()
                .unwrap();
            let said = text(&output.stderr) + &text(&output.stdout);
            assert!(said.contains("all right"), "{options} on the {board}: {said}");
        }
    }
}

#[test]
#[ignore = "needs the source of Rust's core"]
fn modules_are_right_where_usize_has_16_bits() {
    let package = Package::plain("sixteen");
    let rows: String =
        (0..70_000).map(|row| format!("{},{}\n", row % 100, ["a", "b"][row % 100 / 50])).collect();
    package.write("long.csv", format!("x,y\n{rows}"));
    let letters = data("letter_sample").types("i16");
    package.write(
        "src/lib.rs",
        format!(
            r#"#![no_std]
            #![deny(warnings)]
            dtree::dtree!(file = "long.csv", algo = "id3", allow = [leak]);
            dtree::dtree!(file = "long.csv", algo = "id3", allow = [leak], name = table, layout = "table");
            dtree::dtree!({letters}, name = tree, alpha = 0, layout = "table");
            dtree::dtree!({letters}, name = forest, algo = "forest", trees = 4, max_bytes = 9000);
            const _: () = {{
                assert!(long::INFO.rows == usize::MAX && tree::INFO.leaves > 900);
                assert!(long::predict_proba(&long::Features {{ x: 50 }})[1] == 1.0);
                assert!(table::predict_proba(&table::Features {{ x: 49 }})[0] == 1.0);
                assert!(matches!(table::predict(&table::Features {{ x: 50 }}), table::Y::B));
            }};
            pub fn both(row: [i16; 16]) -> bool {{
                tree::predict(&row.into()) as u8 == forest::predict(&row.into()) as u8
            }}"#
        ),
    );
    // `check` would not be enough: some of rustc's crashes come only with the code.
    for profile in ["dev", "release"] {
        let mut cross = Command::new(format!("{ROOT}/.ci/cross"));
        cross.args(["msp430-none-elf", "build", "--profile", profile]);
        printed(cross.current_dir(&package.0).env("CARGO_TARGET_DIR", target()).output().unwrap());
    }
}

/// A digest of what five modules say of some made-up rows.
const DIGEST: &str = r#"
#[unsafe(no_mangle)]
pub extern "C" fn digest() -> u32 {
    let (mut seed, mut digest) = (1_u32, 0_u32);
    for _ in 0..100 {
        let row: [i16; 9] = core::array::from_fn(|_| {
            seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            (seed >> 24) as i16 - 100
        });
        let floats = row.map(f32::from);
        let answers = [
            branches::predict(&row.into()) as u32,
            table::predict(&floats.into()) as u32,
            boost::predict(&row.into()) as u32,
            forest::predict(&floats.into()) as u32,
            plain::predict(&row.into()) as u32,
        ];
        let shares = [branches::predict_proba(&row.into()), table::predict_proba(&floats.into()), boost::predict_proba(&row.into())];
        let all = answers.into_iter().chain(shares.into_iter().flatten().map(f32::to_bits));
        digest = all.fold(digest, |digest, bits| digest.wrapping_mul(31).wrapping_add(bits));
    }
    digest
}

#[cfg(target_arch = "avr")]
#[panic_handler]
fn halt(_: &core::panic::PanicInfo) -> ! {
    loop {}
}"#;

#[test]
#[ignore = "needs the source of Rust's core, avr-gcc and simavr"]
fn modules_give_the_hosts_answers_on_an_avr() {
    // Rust's constants take RAM there, and an Uno has too little for five models.
    const CHIP: &str = "atmega1284p";
    let package = Package::new(
        "on_avr",
        "[dependencies]\ndtree-ml = { {dtree} }\n[profile.release]\npanic = \"abort\"\nopt-level = \"s\"",
    );
    let whole = || data("shuttle_sample").types("i16");
    let floats = || data("shuttle_sample").types("f32");
    let calls = [
        whole().name("branches"),
        floats().name("table").layout("table"),
        whole().name("boost").algo("boost").max_bytes(600),
        floats().name("forest").algo("forest").max_bytes(600),
        whole().name("plain").algo("boost").trees(2).max_leaves(4).learning_rate(0.5),
    ];
    let calls = calls.map(|call| format!("dtree::dtree!({call});\n")).concat();
    package.write("src/lib.rs", format!("#![no_std]\n{calls}{DIGEST}"));
    package.write("src/main.rs", r#"fn main() { print!("{}", on_avr::digest()); }"#);
    let main = format!(
        "#include \"{ROOT}/examples/firmware-c/board.h\"\nuint32_t digest(void);\n\
         int main(void) {{ print(digest() == {}u ? \"all right\\n\" : \"wrong\\n\"); stop(); }}",
        package.cargo("run")
    );
    package.write("main.c", main);
    let run = |program: &str, arguments: &str| {
        let mut command = Command::new(program);
        command.args(arguments.split(' ')).current_dir(&package.0);
        command
            .env("CARGO_TARGET_DIR", "built")
            .env("CARGO_TARGET_AVR_NONE_RUSTFLAGS", format!("-Ctarget-cpu={CHIP}"));
        let output = command.output().unwrap();
        text(&output.stderr) + &printed(output)
    };
    run(&format!("{ROOT}/.ci/cross"), "avr-none rustc --release --lib --crate-type staticlib");
    run(
        "avr-gcc",
        &format!("-mmcu={CHIP} -Os -Wl,--gc-sections main.c built/avr-none/release/libon_avr.a"),
    );
    let said = run("simavr", &format!("--mcu {CHIP} --freq 16000000 a.out"));
    assert!(said.contains("all right"), "{said}");
}

#[test]
#[ignore = "needs avr-gcc and simavr"]
fn tables_past_64_kib_are_read_on_a_large_avr() {
    let package = Package::new("large_avr", "");
    let mut main = format!("#include \"{ROOT}/examples/firmware-c/board.h\"\n");
    let mut tests = Vec::new();
    for seed in 0..4 {
        let options = data("letter_sample").types("i16").algo("forest").max_bytes(28_000).trees(16);
        let model = Model::train(&options.seed(seed).folds(2)).unwrap();
        assert!(model.table_bytes() > 22_000, "{}", model.table_bytes());
        package.write(
            &format!("m{seed}.h"),
            dtree_build::header(&model, &format!("m{seed}"), None).unwrap(),
        );
        main += &format!("#include \"m{seed}.h\"\n");
        tests.push(format!("m{seed}_self_test()"));
    }
    let wrong = tests.join(" + ");
    main +=
        &format!("int main(void) {{ print({wrong} ? \"wrong\\n\" : \"all right\\n\"); stop(); }}");
    package.write("main.c", main);
    for level in ["-O0", "-Os"] {
        let flags =
            format!("-mmcu=atmega2560 -std=c99 {level} -Wall -Wextra -pedantic -Werror main.c");
        printed(
            Command::new("avr-gcc")
                .args(flags.split(' '))
                .current_dir(&package.0)
                .output()
                .unwrap(),
        );
        let simulated = Command::new("timeout")
            .args("60 simavr --mcu atmega2560 --freq 16000000 a.out".split(' '))
            .current_dir(&package.0)
            .output()
            .unwrap();
        let said = text(&simulated.stderr) + &text(&simulated.stdout);
        assert!(said.contains("all right"), "{level}: {said}");
    }
}
