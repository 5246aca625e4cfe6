//! A function as a loop over a packed table.

use dtree_learn::pack::Packed;
use dtree_learn::schema::{Field, FieldType, NumberType};
use dtree_runtime::table::Table;

use super::Function;
use super::names::Names;
use super::writer::{Writer, code};

const MOST_COPIED_FIELDS: usize = 64;

/// The key of an integer as an expression of the unsigned type of its width.
pub(super) fn integer_key(ty: NumberType, value: &str) -> String {
    if ty.name().starts_with('i') {
        format!("rt::key::{}({value})", ty.name())
    } else {
        value.into()
    }
}

/// The key of a field's value, as an expression of type `Option<u64>`.
fn key(field: &Field, subject: &str) -> String {
    let value = if field.optional { "x" } else { subject };
    let key = match field.ty {
        FieldType::Number(ty) if ty.is_float() => {
            format!("rt::key::checked_{}({value})", ty.name())
        }
        FieldType::Number(ty) if ty.bytes() == 8 => format!("Some({})", integer_key(ty, value)),
        FieldType::Number(ty) => format!("Some({} as u64)", integer_key(ty, value)),
        _ => format!("Some({value} as u64)"),
    };
    if field.optional {
        format!("if let Some(x) = {subject} {{ {key} }} else {{ None }}")
    } else {
        key
    }
}

pub(super) fn write(out: &mut Writer, names: &Names, function: &Function, packed: &Packed) {
    let Function { name, prefix, output, .. } = *function;
    let Table {
        node_bits,
        test_bits,
        link_bits,
        answer_bits,
        tests_at,
        selector_bytes,
        operand_bytes,
        base,
        sets_at,
        ..
    } = packed.layout;
    code!(
        out,
        "{prefix}const fn {name}(features: &Features) -> {output} {{
        const TABLE: rt::table::Table<'static> = rt::table::Table {{
            node_bits: {node_bits},
            test_bits: {test_bits},
            link_bits: {link_bits},
            answer_bits: {answer_bits},
            tests_at: {tests_at},
            selector_bytes: {selector_bytes},
            operand_bytes: {operand_bytes},
            base: {base},
            sets_at: {sets_at:?},"
    );
    out.bytes("bytes", &packed.bytes);
    code!(out, "}};");
    let fields: Vec<_> = packed.features.iter().map(|&feature| names.field(feature)).collect();
    let place = |field: &Field| format!("features.{}", field.name);
    let is_alike = |&feature: &usize| names.type_of(feature) == names.type_of(packed.features[0]);
    // An array takes less flash than an arm for each field, and no branch.
    let as_array = fields.len() <= MOST_COPIED_FIELDS && packed.features.iter().all(is_alike);
    if as_array {
        out.list("let values = [", fields.iter().copied().map(place), "];");
    }
    code!(out, "let mut node = 0;\nloop {{\nlet question = TABLE.question(node);");
    if as_array {
        code!(
            out,
            "let value = rt::table::element(&values, question.feature());\nlet key = {};",
            key(fields[0], "value")
        );
    } else {
        code!(out, "let key = match question.feature() {{");
        for (number, field) in fields.iter().enumerate() {
            let pattern = if number + 1 < fields.len() { number.to_string() } else { "_".into() };
            code!(out, "{pattern} => {},", key(field, &place(field)));
        }
        code!(out, "}};");
    }
    let answer =
        if function.answers.is_some() { "rt::table::element(ANSWERS, number)" } else { "number" };
    code!(
        out,
        "match TABLE.follow(question, key) {{
                rt::table::Place::Node(next) => node = next,
                rt::table::Place::Leaf(number) => return {answer},
            }}
        }}
    }}\n"
    );
}
