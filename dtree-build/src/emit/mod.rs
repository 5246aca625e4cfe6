//! From a model to the source of its module:
//!
//! ```text
//! /// the score, the fields and the tree          docs
//! pub mod iris {
//!     pub struct Features { .. }                  types
//!     pub enum Species { .. }
//!     pub const fn predict(..) { if .. }          branches, or table
//!     pub fn predict_batch(..)                    batch
//!     pub const fn predict_proba(..)              paths
//!     pub const fn explain(..)
//!     pub const INFO, pub struct Model            facts
//! }
//! ```
//!
//! The source is written as text. People read it as it is, and the compiler's own lexer turns it
//! into tokens faster than an unoptimised macro could build them. Users' text enters it only as a
//! name from `names`, a string literal, or a code span from `docs`.

mod batch;
mod branches;
mod docs;
mod facts;
mod lanes;
mod names;
mod paths;
mod table;
mod types;
mod writer;

use dtree_learn::pack::{Logic, MOST_LEAVES, Packed};
use dtree_learn::{Error, Layout, Model, Result};

use crate::Host;
use names::Names;
use writer::{Writer, code};

/// Larger trees take the table unless branches are asked for: they would slow the user's build.
const LEAVES_IN_BRANCHES: usize = 4_096;
const MOST_LEAVES_IN_BRANCHES: usize = 100_000;

/// The lints that data can set off in a file, though not in a macro's output.
const FILE_LINTS: &str = "dead_code, unreachable_pub, clippy::approx_constant, clippy::cast_lossless, clippy::enum_variant_names, \
    clippy::excessive_precision, clippy::float_cmp, clippy::if_not_else, clippy::match_like_matches_macro, clippy::match_same_arms, \
    clippy::match_wildcard_for_single_variants, clippy::needless_bool, clippy::struct_excessive_bools, \
    clippy::struct_field_names, clippy::too_many_lines, clippy::trivially_copy_pass_by_ref, \
    clippy::unnested_or_patterns, clippy::unreadable_literal, clippy::upper_case_acronyms";

/// A function from a row to one of some numbered answers.
struct Function<'a> {
    name: &'a str,
    /// What stands before `const fn`.
    prefix: &'a str,
    output: &'a str,
    logic: &'a Logic,
    /// The expression for each answer, or none if the number itself is the output.
    answers: Option<&'a [String]>,
}

impl Function<'_> {
    fn answer(&self, number: usize) -> String {
        self.answers.map_or_else(|| number.to_string(), |answers| answers[number].clone())
    }

    fn write(&self, out: &mut Writer, names: &Names, layout: Layout) {
        match (layout == Layout::Table).then(|| Packed::of(self.logic, names.schema)).flatten() {
            Some(packed) => table::write(out, names, self, &packed),
            None => branches::write(out, names, self),
        }
    }
}

/// The `mod` item that starts with `head`.
pub(crate) fn module(
    model: &Model,
    head: &str,
    asked: Option<Layout>,
    host: Host,
) -> Result<String> {
    let names = Names::of(model.schema());
    let (logic, keys) = Logic::of_answers(model.tree(), model.schema());
    let layout = layout(model, asked)?;
    let answers: Vec<_> = keys.iter().map(|&key| names.value(names.target(), key)).collect();
    let output = names.type_of(names.target());
    let predict = Function {
        name: "predict",
        prefix: "pub ",
        output: &output,
        logic: &logic,
        answers: Some(&answers),
    };

    let mut body = Writer::at_depth(1);
    types::write(&mut body, &names);
    code!(body, "/// The tree's answer for one row.\n#[must_use]");
    predict.write(&mut body, &names, layout);
    batch::write(&mut body, &names, &predict, layout);
    paths::write(&mut body, &names, model, layout);
    facts::write(&mut body, &names, model);

    let mut out = Writer::at_depth(0);
    let too_large = layout == Layout::Table && asked.is_none() && model.facts().max_bytes.is_none();
    docs::write(&mut out, &names, model, too_large);
    match host {
        Host::Macro => code!(out, "#[allow(clippy::approx_constant)]\n{head} {{"),
        Host::File { runtime } => {
            out.list("#[allow(", FILE_LINTS.split(", "), ")]");
            code!(out, "#[rustfmt::skip]\n{head} {{\nuse {runtime} as rt;");
        }
    }
    let helpers: Vec<_> = body.helpers.iter().copied().collect();
    if !helpers.is_empty() {
        code!(out, "use self::rt::branch::{{{}}};", helpers.join(", "));
    }
    Ok(out.finish() + "\n" + body.finish().trim_end() + "\n}\n")
}

fn layout(model: &Model, asked: Option<Layout>) -> Result<Layout> {
    let leaves = model.tree().leaves();
    let refuse = |most, fix| {
        Error::new(format!(
            "the tree has {leaves} leaves, more than the limit of {most} for generated code; {fix}"
        ))
    };
    match asked {
        _ if leaves > MOST_LEAVES => Err(refuse(MOST_LEAVES, "prune it, or set `max_leaves`")),
        Some(Layout::Branches) if leaves > MOST_LEAVES_IN_BRANCHES => {
            Err(refuse(MOST_LEAVES_IN_BRANCHES, "use `layout = \"table\"`").blame("layout"))
        }
        Some(layout) => Ok(layout),
        None if leaves > LEAVES_IN_BRANCHES || model.facts().max_bytes.is_some() => {
            Ok(Layout::Table)
        }
        None => Ok(Layout::Branches),
    }
}
