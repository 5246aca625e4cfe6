//! A function as a loop over a packed table.

use dtree_learn::pack::Packed;
use dtree_learn::schema::{FieldType, NumberType};
use dtree_runtime::table::Table;

use super::Function;
use super::names::Names;
use super::writer::{Writer, code};

/// The key of an integer as an expression of the unsigned type of its width.
pub(super) fn integer_key(ty: NumberType, value: &str) -> String {
    if ty.name().starts_with('i') {
        format!("rt::key::{}({value})", ty.name())
    } else {
        value.into()
    }
}

/// The key of a feature, as an expression of type `Option<u64>`.
fn key(names: &Names, feature: usize) -> String {
    let field = names.field(feature);
    let subject = format!("features.{}", field.name);
    let value = if field.optional { "x" } else { &subject };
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
    code!(out, "}};\nlet mut node = 0;\nloop {{\nlet question = TABLE.question(node);");
    if let [only] = packed.features[..] {
        code!(out, "let key = {};", key(names, only));
    } else {
        code!(out, "let key = match question.feature() {{");
        for (number, &feature) in packed.features.iter().enumerate() {
            let pattern =
                if number + 1 < packed.features.len() { number.to_string() } else { "_".into() };
            code!(out, "{pattern} => {},", key(names, feature));
        }
        code!(out, "}};");
    }
    let answer =
        if function.answers.is_some() { "rt::table::answer(ANSWERS, number)" } else { "number" };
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
