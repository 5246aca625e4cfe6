//! The functions of a forest or a boosted model. They take the steps of the runtime's `Compact`
//! and `Head`.

use dtree_model::lower::Compact;
use dtree_runtime::ensemble::{Head, Link, Worth};
use dtree_runtime::table::Leaf;

use super::branches::Printer;
use super::literals::{self, real};
use super::names::Names;
use super::table::{self, read};
use super::template::{fill, indented};

const TABLE: &str = "$_table_";

pub(super) fn functions(names: &Names, head: &Head, compact: &Compact) -> String {
    let narrow = match compact.worth {
        Worth::Narrow(at) => read(TABLE, &format!("{at} + 32 * number"), 32),
        Worth::Share(divisor) => format!("$_f32_ratio_(number, total * {divisor})"),
        _ => String::new(),
    };
    let tally = compact.tally.map(|tally| {
        let add = if narrow.is_empty() {
            "sums[score] + number".into()
        } else {
            format!("$_f32_add_(sums[score], {narrow})")
        };
        let (class, from) = tally.cut.unwrap_or_default();
        fill!(
            "tally",
            class,
            from,
            has_cut = tally.cut.is_some(),
            is_float = !narrow.is_empty(),
            scores = head.base.len(),
            start = read(
                TABLE,
                &format!("{} + (uint32_t)score * {}", tally.starts_at, tally.start_bits),
                tally.start_bits
            ),
            trees = each_leaf(compact, head, &add),
        )
    });
    let value = match compact.worth {
        Worth::Whole { least, unit } => {
            format!("$_times_($_from_int_({least} + (int32_t)number), {})", real(unit))
        }
        Worth::Wide(at) => read(TABLE, &format!("{at} + 64 * number"), 64),
        _ => format!("$_widen_({narrow})"),
    };
    let [divisor, factor] =
        head.divisor_and_factor.map_or(Default::default(), |pair| pair.map(real));
    let (bases, base) = match head.base {
        [only] => (String::new(), real(*only)),
        all => (
            literals::bytes(
                "$_bases_",
                &Vec::from_iter(all.iter().flat_map(|base| base.to_le_bytes())),
            ),
            read("$_bases_", "64 * (uint32_t)score", 64),
        ),
    };
    let raw = bases
        + &fill!(
            "raw",
            base,
            divisor,
            factor,
            is_narrow = head.is_narrow,
            scores = head.base.len(),
            trees = each_leaf(compact, head, &format!("$_rounded_($_plus_(sums[score], {value}))")),
        );
    finder(names, compact)
        + &tally.unwrap_or_default()
        + &raw
        + &answers(names, head, compact.tally.is_some())
}

/// The table, and `$_table_leaf_`.
fn finder(names: &Names, compact: &Compact) -> String {
    if compact.branches.is_empty() {
        return table::walker(names, TABLE, &compact.packed);
    }
    let function = |(tree, bodies): (usize, &Vec<_>)| {
        Printer {
            names,
            name: &format!("$_tree{tree}_"),
            output: "uint32_t",
            answer: &|at| at.to_string(),
        }
        .functions(bodies)
    };
    let cases =
        (1..compact.branches.len()).map(|tree| format!("case {tree}: return $_tree{tree}_(row);"));
    let trees: String = compact.branches.iter().enumerate().map(function).collect();
    literals::bytes(TABLE, &compact.packed.bytes)
        + &trees
        + &fill!("trees", cases = indented(1, cases))
}

/// The loop that sets `sums[score]` to `add` for each `number` of each tree's leaf.
fn each_leaf(compact: &Compact, head: &Head, add: &str) -> String {
    let (table, score_bits) = (&compact.packed.layout, compact.score_bits);
    let width = if let Leaf::Bits(width) = table.leaf { width } else { score_bits };
    let text = fill!(
        "leaves",
        add,
        trees = compact.branches.len(),
        end = table.tests_at,
        link_bits = table.link_bits,
        length = read(TABLE, "tree", table.link_bits),
        has_counts = matches!(table.leaf, Leaf::Counts(_)),
        has_total = matches!(compact.worth, Worth::Share(_)),
        scores = head.base.len(),
        own_score = read(TABLE, "at", score_bits),
        number = read(TABLE, &format!("at + {score_bits}"), width - score_bits),
    );
    text.trim_end().into()
}

/// `predict_proba`, and `predict` unless a tally serves for it.
fn answers(names: &Names, head: &Head, is_tallied: bool) -> String {
    let amount = match head.link {
        Link::Identity | Link::Softmax | Link::Step => "x",
        Link::Logistic => "$_over_($$_ONE_, $_plus_($$_ONE_, $_exp_(x ^ $$_SIGN_)))",
        Link::Exp => "$_exp_(x)",
        Link::Softplus => "$_plus_(x >> 63 ? 0 : x, $_ln_1p_($_exp_(x | $$_SIGN_)))",
        Link::SignedSquare => "$_times_(x, x & ~$$_SIGN_)",
    };
    let (scores, classes, scale) =
        (head.base.len(), names.schema.classes.len(), real(head.link_scale));
    let link = fill!("link", amount, scale);
    if classes == 0 {
        return link
            + &fill!("amount", output = names.output(), is_narrow = names.output() == "float");
    }
    let probability = match (head.link, head.cut) {
        (Link::Step, _) => "index == likeliest ? $$_ONE_ : 0".into(),
        (Link::Logistic, Some((own, _))) => {
            format!("$_link_(index == {own} ? raw[0] : raw[0] ^ $$_SIGN_)")
        }
        (_, Some((own, _))) => {
            format!("index == {own} ? $_link_(raw[0]) : $_minus_($$_ONE_, $_link_(raw[0]))")
        }
        (Link::Softmax, _) => {
            "$_over_($_exp_($_link_($_minus_(raw[index], raw[likeliest]))), total)".into()
        }
        _ => "$_link_(raw[index])".to_string(),
    };
    let (own, cut) = head.cut.map_or_else(Default::default, |(own, cut)| (own, real(cut)));
    let (positive, from) = head.threshold.map_or_else(Default::default, |threshold| {
        (threshold.class, format!("{:#x}u", threshold.from.to_bits()))
    });
    let order =
        Vec::from_iter(head.precedence.iter().flat_map(|&class| (class as u16).to_le_bytes()));
    link + &fill!(
        "classes",
        scores,
        classes,
        probability,
        own,
        cut,
        positive,
        from,
        is_tallied,
        first_other = usize::from(positive == 0),
        has_total = head.link == Link::Softmax && head.cut.is_none(),
        order = if order.is_empty() { String::new() } else { literals::bytes("$_order_", &order) },
    )
}
