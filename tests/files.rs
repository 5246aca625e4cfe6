//! Files as people save them, through the macro, the builder, `dtree train` and `dtree predict`.

mod support;

use std::fs;

use dtree_build::{Host, Module};
use dtree_learn::{Model, Options, Table};
use support::{Package, dtree, flags, printed, text};

const CLEAN: &str = "length,count,café,wet,kind
1.5,3,crème,true,a
2.25,,thé,false,b
0.30000000000000004,1200,crème,false,a
-4.5,7,thé,true,b
1250.5,5,,true,c
6.75,2,crème,false,c
";

struct Form {
    file: &'static str,
    bytes: Vec<u8>,
    options: Options,
}

fn form(file: &'static str, contents: impl Into<Vec<u8>>) -> Form {
    Form { file, bytes: contents.into(), options: Options::new() }
}

impl Form {
    fn with(self, options: Options) -> Self {
        Self { options, ..self }
    }
}

/// The clean file with each line, and its index, rewritten.
fn each_line(change: impl Fn(usize, &str) -> String) -> String {
    CLEAN.lines().enumerate().map(|(index, line)| change(index, line) + "\n").collect()
}

fn first_column(name: &'static str, cell: impl Fn(usize) -> String) -> String {
    each_line(|index, line| {
        format!("{},{line}", if index == 0 { name.into() } else { cell(index) })
    })
}

fn missing_as(word: &str) -> String {
    CLEAN.replace(",,", &format!(",{word},"))
}

fn records(with_nulls: bool) -> Vec<String> {
    let (names, lines) = (["length", "count", "café", "wet", "kind"], CLEAN.lines().skip(1));
    let value = |cell: &str| {
        if cell.parse::<f64>().is_ok() || cell.parse::<bool>().is_ok() {
            cell.into()
        } else {
            format!("\"{cell}\"").replace("\"\"", "null")
        }
    };
    let record = |line: &str| {
        let pairs =
            names.iter().zip(line.split(',')).filter(|(_, cell)| with_nulls || !cell.is_empty());
        format!(
            "{{{}}}",
            pairs
                .map(|(name, cell)| format!("\"{name}\": {}", value(cell)))
                .collect::<Vec<_>>()
                .join(", ")
        )
    };
    lines.map(record).collect()
}

fn same_forms() -> Vec<Form> {
    let (none, semicolons) = (Options::new, CLEAN.replace(',', ";"));
    let quoted = |line: &str| format!("\"{}\"", line.replace(',', "\",\""));
    let body = CLEAN.split_once('\n').unwrap().1;
    vec![
        form("clean.csv", CLEAN),
        form("semicolons.CSV", &*semicolons),
        form("tabs.tsv", CLEAN.replace(',', "\t")),
        form("bars.txt", CLEAN.replace(',', " | ")),
        form("aligned.data", missing_as("?").replace(',', "    ").replace("\n-", "\n  -")),
        form("crlf.csv", CLEAN.replace('\n', "\r\n")),
        form("cr.csv", CLEAN.replace('\n', "\r").trim_end()),
        form("bom.csv", format!("\u{feff}{CLEAN}")),
        form(
            "utf16.csv",
            format!("\u{feff}{CLEAN}")
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect::<Vec<_>>(),
        ),
        form("latin.csv", CLEAN.chars().map(|c| c as u8).collect::<Vec<_>>())
            .with(none().encoding("windows-1252")),
        form("quoted.csv", each_line(|_, line| quoted(line))),
        form("spaced_quotes.csv", each_line(|_, line| quoted(line).replace(',', ", "))),
        form("spaces.csv", CLEAN.replace(',', " ,\u{a0}")),
        form("blank_rows.csv", format!("\n\n{}", CLEAN.replace('\n', "\n\n  \n") + ",,,,\n,,,,\n")),
        form("trailing.csv", CLEAN.replace('\n', ",\n")),
        form(
            "trailing_in_rows.csv",
            each_line(|index, line| format!("{line}{}", if index > 0 { "," } else { "" })),
        ),
        form(
            "empty_columns.csv",
            each_line(|index, line| format!(",{line},{},,", if index == 0 { "notes" } else { "" })),
        ),
        form("sep_line.csv", format!("sep=;\n{semicolons}")),
        form(
            "comments.csv",
            format!(
                "# from a logger, v2\n#rate=5\n{}",
                CLEAN.replace("b\n", "b\n# pause\n# 9.5,1,thé,true,b\n")
            ),
        ),
        form("commented_header.csv", format!("# {CLEAN}")),
        form("title.csv", format!("Field notes\n\n{CLEAN}")),
        form("padded_title.csv", format!("Field notes,,,,\nSite,North,,,\n,,,,\n{CLEAN}")),
        form("repeated_header.csv", CLEAN.replace("1250.5", "length,count,café,wet,kind\n1250.5")),
        form("joined.csv", CLEAN.replace("1250.5", "\u{feff}length,count,café,wet,kind\n1250.5")),
        form(
            "psql.txt",
            CLEAN.replace(',', " | ").replace("kind\n", "kind\n----+---+----+---+---\n")
                + "(6 rows)\n",
        ),
        form(
            "log.txt",
            format!("boot,v1,2024,ok,go\n{}7.5,", CLEAN.replace("b\n", "b\nWARN: low battery\n")),
        )
        .with(none().skip(1).skip_ragged(true)),
        form("decimal_commas.csv", semicolons.replace('.', ",")),
        form(
            "grouped.csv",
            semicolons.replace('.', ",").replace(";1200", ";1.200").replace("1250", "1.250"),
        )
        .with(none().decimal(',')),
        form(
            "exponents.csv",
            CLEAN.replace("1.5,", "15E-1,").replace("1250.5", "+1.2505e3").replace("\n-", "\n−"),
        ),
        form("na.csv", missing_as("NA")),
        form("n_a.csv", missing_as("N/A")),
        form("nan.csv", missing_as("NaN")),
        form("null.csv", missing_as("null")),
        form("sentinel.csv", missing_as("-999")).with(none().missing(["-999"])),
        form("truths.csv", CLEAN.replacen("true", "TRUE", 1).replace("false", "False")),
        form("decomposed.csv", CLEAN.replacen('é', "e\u{301}", 2)),
        form("pandas.csv", first_column("", |row| (row - 1).to_string())),
        form("pandas_twice.csv", first_column("Unnamed: 0", |row| row.to_string())),
        form(
            "r_table.csv",
            each_line(
                |index, line| if index == 0 { quoted(line) } else { format!("\"{index}\",{line}") },
            ),
        ),
        form("id.csv", first_column("Id", |row| (row * 37 % 11).to_string())),
        form("dates.csv", first_column("day", |row| format!("2024-03-0{row} 12:00"))),
        form("prose.csv", first_column("remark", |row| format!("\"seen at noon, on day {row}\""))),
        form("headless.csv", body).with(none().header(["length", "count", "café", "wet", "kind"])),
        form("array.json", format!("[\n{}\n]", records(true).join(",\n"))),
        form("lines.jsonl", records(false).join("\n")),
        form(
            "reordered.json",
            format!("[{}]", records(true).join(","))
                .replace(r#""wet": false, "kind": "c""#, r#""kind": "c", "wet": false"#),
        )
        .with(none().target("kind")),
    ]
}

/// Each with a part of its message.
fn refused_forms() -> Vec<(Form, &'static str)> {
    let changed = |file, from: &str, to: &str| form(file, CLEAN.replacen(from, to, 1));
    let semicolons =
        |file, count: &str| form(file, CLEAN.replace(',', ";").replace(";1200", count));
    let (header, body) = CLEAN.split_once('\n').unwrap();
    vec![
        (form("empty.csv", " \n\n"), "is empty"),
        (form("no_header.csv", body), "line 1: the first row looks like data"),
        (
            changed("thousands.csv", "1200", "\"1,200\""),
            "line 4, column 2 (`count`): the comma could be a decimal mark or a thousands",
        ),
        (
            changed("millions.csv", "1200", "\"1,200,000\""),
            "line 4, column 2 (`count`): `1,200,000` is not a number; it has thousands separators",
        ),
        (semicolons("swiss.csv", ";1'200"), "thousands separators"),
        (
            form(
                "units.csv",
                each_line(|index, line| {
                    line.replacen(',', if index > 0 { " cm," } else { "," }, 1)
                }),
            ),
            "line 2, column 1 (`length`): `1.5 cm` is not a number; if `cm` is a unit",
        ),
        (
            form("units_row.csv", format!("{header}\ncm,pieces,-,,-\n{body}")),
            "line 2, column 1 (`length`): `cm` is not a number; if this is a row of units",
        ),
        (form("totals.csv", format!("{CLEAN}Total,1217,,,c\n")), "line 8, column 1 (`length`): "),
        (
            changed("overflow.csv", "6.75", "#####"),
            "line 7, column 1 (`length`): `#####` is not a number",
        ),
        (changed("typo.csv", "6.75", "4.O"), "line 7, column 1 (`length`): `4.O` is not a number"),
        (
            changed("formula.csv", "1200", "#DIV/0!"),
            "line 4, column 2 (`count`): `#DIV/0!` is not a number",
        ),
        (changed("duplicate.csv", "count", "length"), "column 2 is also named `length`"),
        (
            changed("short.csv", "-4.5,7,", "-4.5,"),
            "line 5: the row has 4 cells, but the header has 5",
        ),
        (
            changed("long.csv", "-4.5,7,", "-4,5,7,"),
            "line 5: the row has 6 cells, but the header has 5",
        ),
        (
            changed("open_quote.csv", "thé", "\"thé"),
            "line 3: the quote that opens cell 3 never closes",
        ),
        (
            form("two_quotes.csv", CLEAN.replacen(",thé", ",\"thé", 2)),
            "line 3, column 3 (`café`): a quote opens here",
        ),
        (
            form("not_utf8.csv", CLEAN.chars().map(|c| c as u8).collect::<Vec<_>>()),
            "line 1: these bytes are not UTF-8 text",
        ),
        (
            form("nested.json", records(true).join("\n").replace("1200", "[1]")),
            "line 3: `count` holds a nested value",
        ),
        (form("broken.json", format!("[{}", records(true).join(",\n"))), "line 6: not valid JSON"),
    ]
}

/// Files that no training should take, though a trained model could answer for them.
fn untrainable_forms() -> Vec<(Form, &'static str)> {
    vec![
        (
            form("dated.csv", "x,y,day\n1,a,2024-01-01\n2,b,2024-01-02\n"),
            "`day`, holds dates or times",
        ),
        (
            form("cut.csv", "x,y\n1,idle\n50,walk\n60,walk\n70,wa"),
            "`wa` looks like `walk` cut short",
        ),
        (
            form(
                "groups.csv",
                format!(
                    "Inputs,,Output\nsky,air,play\n{}",
                    "sun,hot,no\nrain,mild,yes\n".repeat(3)
                ),
            ),
            "this row looks like the header",
        ),
        (form("francs.csv", "x,y\nCHF 12.50,a\nCHF 3.20,b\n"), "if `CHF` is a unit"),
        (
            form("echo.csv", "smoker,sick\nsmoker,sick\nnever,well\n"),
            "line 2: this row repeats the header",
        ),
        (form("header_only.csv", "x,y\n"), "has a header but no rows"),
        (
            form("sum_row.csv", "site,x,y\nn,1,2.5\ns,2,3.5\nn,4,1.0\nTotal,7,7.0\n"),
            "line 5, column 1 (`site`): the last row holds the totals",
        ),
        (
            form("case.csv", format!("c,y\n{}Red,b\n", "red,a\nblue,b\n".repeat(50))),
            "`Red` (1 row) differs only in case from `red` (50 rows)",
        ),
    ]
}

/// Writes the files, and a `dtree!` call and a builder call for each.
fn package<'a>(name: &str, forms: impl Iterator<Item = &'a Form>) -> (Package, Vec<[String; 2]>) {
    let package = Package::plain(name);
    let calls = forms.map(|form| {
        package.write(form.file, &form.bytes);
        let setters: String =
            form.options.iter().map(|(name, value)| format!(".{name}({value})")).collect();
        [
            format!("dtree::dtree!({});\n", form.options.clone().file(form.file)),
            format!("dtree_build::Builder::new({:?}){setters}.compile()", form.file),
        ]
    });
    let calls = calls.collect();
    (package, calls)
}

#[test]
fn ordinary_forms_give_the_same_tree() {
    let forms = same_forms();
    let (package, calls) = package("same-forms", forms.iter());
    let command = |arguments: &[&str], options: &Options| {
        printed(
            dtree().current_dir(&package.0).args(arguments).args(flags(options)).output().unwrap(),
        )
    };
    let (mut items, mut checks) = (String::new(), String::new());
    for (form, [call, _]) in forms.iter().zip(&calls) {
        let name = form.file.split('.').next().unwrap();
        let saved = format!("{name}.model");
        command(&["train", form.file, "--out", &saved], &form.options);
        let [model, clean] =
            [&saved, "clean.model"].map(|file| Model::load(package.0.join(file)).unwrap());
        assert_eq!((model.schema(), model.tree()), (clean.schema(), clean.tree()), "{name}");
        for (model, options) in [
            // A model remembers every format option but this one, which could cost a row.
            (
                saved.as_str(),
                if form.options.has("skip_ragged") {
                    Options::new().skip_ragged(true)
                } else {
                    Options::new()
                },
            ),
            ("clean.model", form.options.clone().without("target")),
        ] {
            assert_eq!(
                command(&["predict", model, form.file], &options),
                "prediction\na\nb\na\nb\nc\nc\n",
                "{name}"
            );
        }
        items += &format!(
            "{call}mod built_{name} {{ include!(concat!(env!(\"OUT_DIR\"), \"/{name}.rs\")); }}\n"
        );
        checks +=
            &format!("assert_eq!([{name}::INFO, built_{name}::{name}::INFO], [clean::INFO; 2]);\n");
    }
    let built: String = calls.iter().map(|[_, call]| format!("{call}.unwrap();\n")).collect();
    package.write("build.rs", format!("fn main() {{ {built} }}"));
    package.write("src/main.rs", format!("#![deny(warnings)]\n{items}fn main() {{ {checks} }}"));
    package.cargo("run");
}

#[test]
fn ambiguous_forms_get_one_message_that_names_the_cause() {
    let (refused, untrainable) = (refused_forms(), untrainable_forms());
    let all = || refused.iter().chain(&untrainable);
    let (package, calls) = package("refused-forms", all().map(|(form, _)| form));
    // `predict` reads only the columns that a model tests, and this forest tests them all.
    let options = Options::new().algo("forest").max_features(1);
    dtree_learn::train(&Table::parse(CLEAN, &options).unwrap(), &options)
        .unwrap()
        .model
        .save(package.0.join("clean.model"))
        .unwrap();
    let built: String = calls
        .iter()
        .map(|[_, call]| format!("println!(\"cargo::warning={{}}\", {call}.unwrap_err());\n"))
        .collect();
    package.write("build.rs", format!("fn main() {{ {built} }}"));
    package.write("src/lib.rs", calls.iter().map(|[call, _]| call.as_str()).collect::<String>());
    let cargo = text(&package.try_cargo("build --message-format short").stderr);
    assert!(cargo.contains(&format!("due to {} previous errors", calls.len())), "{cargo}");
    for (index, (form, message)) in all().enumerate() {
        let says = |line: &str| line.contains(message) && line.contains(&format!(" {}", form.file));
        for level in ["error:", "warning:"] {
            assert!(
                cargo.lines().any(|line| line.contains(level) && says(line)),
                "{}: {cargo}",
                form.file
            );
        }
        let commands = [&["train"][..], &["predict", "clean.model"]];
        for arguments in commands.into_iter().take(if index < refused.len() { 2 } else { 1 }) {
            let output =
                dtree().current_dir(&package.0).args(arguments).arg(form.file).output().unwrap();
            assert!(
                output.status.code() == Some(1)
                    && output.stdout.is_empty()
                    && says(&text(&output.stderr)),
                "{arguments:?} {}",
                text(&output.stderr)
            );
        }
    }
}

#[test]
fn every_format_gives_the_same_code_bit_for_bit() {
    let mut random = fastrand::Rng::with_seed(10);
    let rows: Vec<_> = (0..200)
        .map(|_| [(); 3].map(|()| format!("{:.16e}", random.f64() * 200.0 - 100.0)))
        .collect();
    let joined = |each: &dyn Fn(&[String; 3]) -> String, between: &str| {
        rows.iter().map(each).collect::<Vec<_>>().join(between)
    };
    let record = |[a, b, y]: &[String; 3]| format!("{{\"a\":{a},\"b\":{b},\"y\":{y}}}");
    let files = [
        format!("a,b,y\n{}", joined(&|row| row.join(","), "\n")),
        format!("a\tb\ty\n{}", joined(&|row| row.join("\t"), "\n")),
        format!("[{}]", joined(&record, ",")),
        joined(&record, "\n"),
    ];
    let folder = tempfile::tempdir().unwrap();
    let sources = files.map(|contents| {
        fs::write(folder.path().join("rows"), contents).unwrap();
        Module::compile(&Options::new().file(folder.path().join("rows")).prune("none"), Host::Macro)
            .unwrap()
            .source
    });
    assert!(
        sources[0].contains("pub a : f64") && sources.iter().all(|source| *source == sources[0])
    );
}

#[test]
fn types_are_inferred_over_whole_columns() {
    let types = |csv: &str, options: Options| {
        let table = Table::parse(csv.replace(" / ", "\n"), &options).unwrap();
        let describe = |field: &dtree_learn::schema::Field| {
            format!("{}: {:?}{}", field.name, field.ty, if field.optional { "?" } else { "" })
                .replace(['"', '(', ')'], "")
                .replace("Category", "")
                .replace("Number", "")
        };
        table.schema().features.iter().map(describe).collect::<Vec<_>>().join(" | ")
    };
    let none = Options::new;
    assert_eq!(
        types("cover,region,dose,y / None,NA,1.5,a / Full,EU,NA,b / ,EU,2.5,b", none()),
        "cover: [Full, None]? | region: [EU, NA] | dose: F32?"
    );
    assert_eq!(types("sex,y / male,a / NA,a / female,b", none()), "sex: [female, male]?");
    assert_eq!(types("g,y / aa,a / Aa,a / AA,b / aa,a / Aa,a / AA,b", none()), "g: [AA, Aa, aa]");
    assert_eq!(types("zip,y / 00501,a / 10001,b", none()), "zip: [00501, 10001]");
    assert_eq!(
        types(&format!("doors,y{}", " / 2,a / 4,b / 5more,b".repeat(3)), none()),
        "doors: [2, 4, 5more]"
    );
    assert_eq!(types(&format!("x,y{} / 0.5,b", " / 1,a".repeat(500)), none()), "x: F32");
    assert_eq!(
        types(r#"[{"p":1,"y":"a"},{"y":"b","q":2,"p":3}]"#, none().target("y")),
        "p: I32 | q: I32?"
    );
    assert_eq!(
        types(
            "Max Load,b,c,y / 1,2,yes,a / 2,3,no,b",
            none().types([("max_load", "Option<u8>"), ("c", "bool"), ("_", "i16")])
        ),
        "max_load: U8? | b: I16 | c: Bool"
    );
    assert_eq!(
        types(
            "Max Load,id,y / 1,2,a / 2,3,b",
            none().rename([("Max Load", "load")]).features(["load", "id"])
        ),
        "load: I32 | id: I32"
    );
}
