//! Trains models of every kind, and writes rows with the answers that the host's interpreter gives.

#[path = "src/digest.rs"]
mod digest;

use std::fmt::Write;
use std::{env, fs, path::PathBuf};

use dtree_learn::schema::{FieldType, Number};
use dtree_learn::tree::Test;
use dtree_learn::{Datum, Model, Options};

const ROWS: usize = 1200;
const TYPES: [(&str, &str); 6] =
    [("a", "i16"), ("b", "f32"), ("c", "f64"), ("d", "Option<f32>"), ("e", "u64"), ("f", "bool")];

fn table(random: &mut fastrand::Rng) -> String {
    let mut csv = String::from("a,b,c,d,e,f,class,amount\n");
    for _ in 0..600 {
        let [a, b, c, d, e, f] = [(); 6].map(|()| random.i64(-20..=20));
        let sum = [a, b, c, d, e, f].iter().map(|value| (value + 20) / 14).sum::<i64>();
        let d = if d % 7 == 0 { String::new() } else { format!("{d}e-3") };
        writeln!(
            csv,
            "{},{b}e9,{c}.1,{d},{},{},{},{sum}.5",
            a * 1500,
            (e + 20) << 57,
            f > 0,
            sum % 5
        )
        .unwrap();
    }
    csv
}

/// For each feature: its thresholds with their neighbours, and the ends of its type.
fn edge_values(models: &[Model]) -> Vec<Vec<Datum<'_>>> {
    let floats = [f64::NAN, -f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 0.0, -0.0];
    let narrow = floats.map(|value| Datum::from(value as f32)).to_vec();
    let mut values = vec![
        vec![i32::from(i16::MIN).into(), i32::from(i16::MAX).into()],
        narrow.clone(),
        floats.map(Datum::from).to_vec(),
        [narrow, vec![Datum::Missing; 4]].concat(),
        vec![0.into(), u64::MAX.into()],
        vec![true.into(), false.into()],
    ];
    for model in models {
        for split in model.trees().iter().flat_map(|tree| tree.splits()) {
            if let (Test::AtMost(key), ty @ FieldType::Number(_)) =
                (&split.test, &model.schema().features[split.feature].ty)
            {
                values[split.feature].extend([key - 1, *key, key + 1].map(|key| ty.datum(key)));
            }
        }
    }
    values
}

fn literal(value: Datum) -> String {
    match value {
        Datum::Number(Number::F32(value)) => format!("f32::from_bits({})", value.to_bits()),
        Datum::Number(Number::F64(value)) => format!("f64::from_bits({})", value.to_bits()),
        other => other.to_string(),
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (out, mut random) = (PathBuf::from(env::var("OUT_DIR")?), fastrand::Rng::with_seed(11));
    fs::write(out.join("table.csv"), table(&mut random))?;
    let mut models = Vec::new();
    for (target, task) in [("class", "classification"), ("amount", "regression")] {
        let options = Options::new()
            .file(out.join("table.csv"))
            .features(TYPES.map(|(name, _)| name))
            .types(TYPES);
        let ensemble = |algo| options.clone().target(target).task(task).algo(algo).trees(10);
        let recipes = [
            (
                options
                    .clone()
                    .target(target)
                    .task(task)
                    .algo("cart")
                    .prune("none")
                    .max_leaves(120),
                &[("branches", Some("branches")), ("table", Some("table"))][..],
            ),
            (ensemble("forest").max_leaves(12), &[("forest", Some("table"))]),
            (ensemble("boost").max_leaves(12), &[("boost", None)]),
            (ensemble("boost").max_bytes(900), &[("budget", None)]),
        ];
        for (options, layouts) in recipes {
            let (model, saved) = (Model::train(&options)?, out.join(target));
            model.save(&saved)?;
            for (name, layout) in layouts {
                let builder =
                    dtree_build::Builder::from_model(&saved).name(format!("{target}_{name}"));
                layout.iter().fold(builder, |builder, &layout| builder.layout(layout)).compile()?;
            }
            models.push(model);
        }
    }
    let (values, mut rows) = (edge_values(&models), String::new());
    for _ in 0..ROWS {
        let row: Vec<_> = values.iter().map(|values| *random.choice(values).unwrap()).collect();
        let mut cells: Vec<_> = row.iter().copied().map(literal).collect();
        cells[3] =
            if row[3] == Datum::Missing { "None".into() } else { format!("Some({})", cells[3]) };
        // A digest of every answer's bits keeps the rows small enough for a small board.
        let mut digests = [0; 3];
        for model in &models {
            let (row, digest) = (
                model.row_of(row.iter().copied())?,
                &mut digests[usize::from(model.is_ensemble())],
            );
            let answer = match row.predict() {
                Datum::Number(Number::F32(amount)) => amount.to_bits(),
                class => class.to_string().parse()?,
            };
            *digest = digest::add(*digest, answer, &row.predict_proba());
            if model.facts().max_bytes.is_some() && !model.schema().classes.is_empty() {
                digests[2] = answer;
            }
        }
        cells.push(format!("{digests:?}"));
        writeln!(rows, "({}),", cells.join(", "))?;
    }
    fs::write(out.join("rows.rs"), format!("&[{rows}]"))?;
    if env::var("CARGO_CFG_TARGET_ARCH")? == "arm" {
        println!(
            "cargo::rustc-link-search={}/../../examples/firmware",
            env::var("CARGO_MANIFEST_DIR")?
        );
        println!("cargo::rustc-link-arg=-Tlink.x");
    }
    Ok(())
}
