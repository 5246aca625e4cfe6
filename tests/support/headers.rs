//! Builds a C program of generated headers, and checks it against the interpreter.
//!
//! `DTREE_COMPILERS` lists the compilers to try, if not `cc`. Those for C then build twice, and
//! those for C++ run the self-tests.

use std::fmt::Write;
use std::process::Command;

use dtree_learn::schema::{Field, FieldType, Key, Number, NumberType};
use dtree_learn::{Datum, Model};
use dtree_options::Layout;

use super::program::{Row, cell, interpreted};
use super::{Package, printed};

const STRICT: &str = "-Wall -Wextra -pedantic -Werror -Wshadow -fsanitize=undefined -fsanitize-undefined-trap-on-error";

#[derive(Default)]
pub(crate) struct Headers {
    includes: String,
    self_tests: String,
    probes: String,
    expected: Vec<(String, String)>,
    software: Vec<String>,
}

/// The initialiser of a field, from its cell.
fn initialiser((index, field): (usize, &Field)) -> String {
    let read = match field.ty {
        FieldType::Number(NumberType::F32) => "strtof(CELL, 0)",
        FieldType::Number(NumberType::F64) => "strtod(CELL, 0)",
        FieldType::Number(NumberType::U64) => "strtoull(CELL, 0, 10)",
        _ => "strtoll(CELL, 0, 10)",
    };
    let is_wrapped =
        field.optional && !field.is_float() && !matches!(field.ty, FieldType::Category(_));
    (if is_wrapped { format!("{{*CELL != 0, {read}}}") } else { read.into() })
        .replace("CELL", &format!("cells[{index}]"))
}

fn text(field: &Field, key: Option<Key>, odd: bool) -> String {
    match (&field.ty, key) {
        (FieldType::Category(labels), None) => {
            if odd {
                "-1".into()
            } else {
                labels.len().to_string()
            }
        }
        (FieldType::Category(_) | FieldType::Bool, Some(key)) => key.to_string(),
        _ => cell(
            &Field { optional: field.optional && !field.is_float(), ..field.clone() },
            key,
            odd,
        ),
    }
}

impl Headers {
    pub(crate) fn add(
        &mut self,
        package: &Package,
        model: &Model,
        rows: &[Row],
        layout: Option<Layout>,
    ) {
        let (name, schema) = (format!("c{}", self.expected.len()), model.schema());
        package.write(&format!("{name}.h"), dtree_build::header(model, &name, layout).unwrap());
        let line = |(index, row): (usize, &Row)| {
            schema
                .features
                .iter()
                .zip(row)
                .map(|(field, key)| text(field, *key, index % 2 == 1) + "\t")
                .collect::<String>()
                + "\n"
        };
        package
            .write(&format!("{name}.rows"), rows.iter().enumerate().map(line).collect::<String>());
        writeln!(self.includes, "#include \"{name}.h\"").unwrap();
        writeln!(self.self_tests, "if ({name}_self_test() != 0) return 1;").unwrap();
        let (fields, kind) = (
            Vec::from_iter(schema.features.iter().enumerate().map(initialiser)),
            schema.task().word(),
        );
        writeln!(
            self.probes,
            "PROBE({name}, {kind}, {}, {});",
            schema.classes.len(),
            fields.join(", ")
        )
        .unwrap();
        let answer = |keys: &Row| {
            let row = interpreted(model, keys);
            let shares: String = row
                .predict_proba()
                .iter()
                .map(|share| format!(" {}", f64::from(*share).to_bits()))
                .collect();
            match row.predict() {
                Datum::Number(amount) if schema.classes.is_empty() => {
                    format!("{}\n", Number::to_f64(amount).to_bits())
                }
                class => format!("{class}{shares}\n"),
            }
        };
        self.software.push(format!("-D{}_SOFTWARE_FLOATS", name.to_uppercase()));
        self.expected.push((name, rows.iter().map(answer).collect()));
    }

    pub(crate) fn check(&self, package: &Package) {
        let Self { includes, self_tests, probes, .. } = self;
        package.write(
            "probe.c",
            format!(
                "{includes}{includes}{}\nint main(void) {{\n{self_tests}{probes}return 0;\n}}\n",
                include_str!("probe.h")
            ),
        );
        package.write("probe.cpp", format!("{includes}int main() {{\n{self_tests}}}\n"));
        let compilers = std::env::var("DTREE_COMPILERS")
            .unwrap_or_else(|_| if cfg!(unix) { "cc" } else { "" }.into());
        for compiler in compilers.split_whitespace() {
            let run = |arguments: &str| {
                printed(
                    Command::new(compiler)
                        .args(STRICT.split(' ').chain(arguments.split(' ')))
                        .args(["-o", "probe"])
                        .current_dir(&package.0)
                        .output()
                        .unwrap(),
                );
                printed(
                    Command::new(package.0.join("probe")).current_dir(&package.0).output().unwrap(),
                )
            };
            if compiler.ends_with("++") {
                run("-std=c++11 probe.cpp");
                continue;
            }
            // The second build does its own floating point, as it would on an AVR.
            let builds = ["-O0".into(), format!("-Og {}", self.software.join(" "))];
            for more in &builds[..if compiler == "cc" { 1 } else { 2 }] {
                let answers = run(&format!("-std=c99 probe.c {more}"));
                let mut answers = answers.lines();
                for (name, expected) in &self.expected {
                    expected.lines().enumerate().for_each(|(row, expected)| {
                        assert_eq!(
                            answers.next(),
                            Some(expected),
                            "{compiler} {}: {name}, row {row}",
                            &more[..3]
                        )
                    });
                }
            }
        }
    }
}
