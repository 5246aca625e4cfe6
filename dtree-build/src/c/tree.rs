//! The functions of a single tree.

use dtree_model::lower::{Function, Packed, Predictions, Program};
use dtree_model::schema::{FieldType, Number};

use super::branches::Printer;
use super::names::Names;
use super::template::fill;
use super::{literals, table};

/// The number in a row's leaf.
fn leaf(name: &str, packed: &Packed) -> String {
    table::read(name, &format!("{name}leaf_(row, 0)"), packed.layout.leaf.size())
}

pub(super) fn predict(names: &Names, program: &Program) -> String {
    let (name, output) = ("$_predict", &names.output());
    let packed = match &program.predict {
        Function::Table(packed) => packed,
        Function::Branches(bodies) => {
            return Printer {
                names,
                name,
                output,
                answer: &|number| names.answer(program.answers[number]),
            }
            .functions(bodies);
        }
    };
    let bytes = |&key| match (names.classes(), &names.schema.target.ty) {
        (None, FieldType::Number(ty)) => match ty.number(key) {
            Number::F32(amount) => amount.to_le_bytes().to_vec(),
            amount => amount.to_f64().to_le_bytes().into(),
        },
        _ if names.schema.classes.len() <= 256 => vec![names.class(key) as u8],
        _ => (names.class(key) as u16).to_le_bytes().into(),
    };
    let (answers, number): (Vec<_>, _) =
        (program.answers.iter().flat_map(bytes).collect(), leaf("$_table_", packed));
    let width = 8 * (answers.len() / program.answers.len()) as u32;
    let (bits, answers) = match program.answers == names.schema.classes {
        true => (number, String::new()),
        false => (
            table::read("$_answers_", &format!("{width} * {number}"), width),
            literals::bytes("$_answers_", &answers),
        ),
    };
    let answer = match width {
        8 | 16 => format!("({output}){bits}"),
        32 => format!("$_to_float_({bits})"),
        _ => format!("$_to_double_({bits})"),
    };
    table::walker(names, "$_table_", packed)
        + &answers
        + &fill!("function", output, name, body = format!("    return {answer};"))
}

pub(super) fn predict_proba(names: &Names, program: &Program) -> String {
    let Predictions::Shares { ends, .. } = &program.predictions else { return String::new() };
    let (finder, branch, length) = match &program.branch {
        Function::Table(packed) => (
            table::walker(names, "$_branches_", packed),
            leaf("$_branches_", packed),
            packed.bytes.len(),
        ),
        Function::Branches(bodies) => (
            Printer {
                names,
                name: "$_branch_",
                output: "uint32_t",
                answer: &|number| number.to_string(),
            }
            .functions(bodies),
            "$_branch_(row)".into(),
            0,
        ),
    };
    let shares = ends.table();
    fill!(
        "shares",
        branch,
        parts = finder
            + &literals::bytes("$_starts_", shares.starts)
            + &literals::bytes("$_shares_", shares.entries),
        is_dense = shares.is_dense,
        is_large = length.max(shares.starts.len()).max(shares.entries.len()) > i16::MAX as usize,
        classes = names.schema.classes.len(),
    )
}
