//! A packed table, and the function that walks it.

use dtree_model::lower::{Packed, Run};
use dtree_model::schema::FieldType;
use dtree_runtime::table::{LIST, Leaf, MASK};

use super::literals;
use super::names::Names;
use super::template::{fill, indented};

/// The expression for the number in so many bits of a stream.
pub(super) fn read(stream: &str, at: &str, width: u32) -> String {
    match width {
        0 => "0".into(),
        1..=32 => format!("$_bits_({stream}, {at}, {width})"),
        _ => format!("$_long_bits_({stream}, {at}, {width})"),
    }
}

/// Declares the stream `name`, and `{name}leaf_`, which takes a row from a node to a leaf.
pub(super) fn walker(names: &Names, name: &str, packed: &Packed) -> String {
    let (table, fields) = (&packed.layout, &names.schema.features);
    let is_wide = |run: &Run| matches!(fields[run.features.start].ty, FieldType::Number(ty) if ty.bytes() == 8);
    let key_type = if packed.runs.iter().any(is_wide) { "uint64_t" } else { "uint32_t" };
    let key = |operand: &str| match table.shift {
        0 => format!("{:#x}u + {operand}", table.base),
        shift => format!("{:#x}u + (({key_type}){operand} << {shift})", table.base),
    };
    let mut offset = 0;
    let [slot, kind, missing_passes, operand] =
        [table.slot_bits, table.kind_bits, table.missing_bits, table.operand_bits].map(|width| {
            offset += width;
            read(
                name,
                &if offset > width { format!("test + {}", offset - width) } else { "test".into() },
                width,
            )
        });
    let walk = fill!(
        "walker",
        name,
        key_type,
        slot,
        kind,
        missing_passes,
        operand,
        leaf = table.leaf.size(),
        is_shared = table.index_bits.is_some(),
        index = read(name, "at + 2", table.index_bits.unwrap_or(0)),
        own_bits = 2 + table.index_bits.unwrap_or(table.test_bits()),
        test_bits = table.test_bits(),
        tests_at = table.tests_at,
        sets_at = table.sets_at,
        threshold = key("operand"),
        mask = MASK,
        has_lists = LIST >> table.kind_bits == 0,
        listed = key(&read(name, "set + 1", table.operand_bits)),
        listed_bits = 1 + table.operand_bits,
        link = read(name, "at", table.link_bits),
        link_bits = table.link_bits,
        has_counts = matches!(table.leaf, Leaf::Counts(_)),
    );
    literals::bytes(name, &packed.bytes)
        + &fill!("keys", name, key_type, body = keys(names, &packed.runs))
        + &walk
}

/// The statements that find a slot's key.
fn keys(names: &Names, runs: &[Run]) -> String {
    let statements = |run: &Run| {
        let (first, ty) = (run.features.start, names.type_of(run.features.start));
        let name = &names.fields[first];
        let index = if run.slot > 0 { format!("(slot - {})", run.slot) } else { "slot".into() };
        let (field, before) = match run.features.len() {
            1 => (format!("row->{name}"), None),
            _ => (
                "field[0]".into(),
                Some(format!(
                    "const {ty} *field = (const {ty} *)(const void *)((const char *)row + offsetof($_features, {name}) + {index} * sizeof({ty}));"
                )),
            ),
        };
        let missing = names
            .is_present(first, &field)
            .map(|is_present| format!("if (!({is_present})) return false;"));
        before.into_iter().chain(missing).chain([
            format!("*key = {};", names.key(first, &names.read(first, &field))),
            "return true;".into(),
        ])
    };
    let block = |head: String, run: &Run| {
        [head]
            .into_iter()
            .chain(statements(run).map(|line| format!("    {line}")))
            .chain(["}".into()])
    };
    let (last, others) = runs.split_last().expect("a table has a test");
    let (single, long): (Vec<_>, Vec<_>) = others.iter().partition(|run| run.features.len() == 1);
    let mut lines =
        Vec::from_iter(single.iter().flat_map(|run| block(format!("case {}: {{", run.slot), run)));
    if !lines.is_empty() {
        lines = [vec!["switch (slot) {".into()], lines, vec!["default: break;".into(), "}".into()]]
            .concat();
    }
    lines.extend(
        long.iter().flat_map(|run| {
            block(format!("if (slot < {}) {{", run.slot + run.features.len()), run)
        }),
    );
    lines.extend((others.is_empty() && last.features.len() == 1).then(|| "(void)slot;".into()));
    indented(1, lines.into_iter().chain(statements(last)))
}
