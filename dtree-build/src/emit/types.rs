//! `Features`, and an enum for each text column.

use dtree_learn::schema::FieldType;
use dtree_learn::text::printable;

use super::docs::span;
use super::names::{Enum, Names};
use super::writer::{Writer, code};

/// A derived `PartialEq` is one expression, as deep as the fields are many. Thousands crash rustc.
const MOST_FIELDS_TO_DERIVE: usize = 200;

pub(super) fn write(out: &mut Writer, names: &Names) {
    features(out, names);
    for column in 0..=names.target() {
        let field = names.field(column);
        if let (Some(named), FieldType::Category(labels)) = (names.enum_of(column), &field.ty) {
            category(out, named, labels, &field.column, names.option);
        }
    }
}

fn features(out: &mut Writer, names: &Names) {
    let fields = &names.schema.features;
    let derives_eq = fields.len() <= MOST_FIELDS_TO_DERIVE;
    let traits = if derives_eq { "Clone, Copy, Debug, PartialEq" } else { "Clone, Copy, Debug" };
    code!(out, "/// One row to predict.\n#[derive({traits})]\npub struct Features {{");
    for (column, field) in fields.iter().enumerate() {
        code!(
            out,
            "/// The column {}.\npub {}: {},",
            span(&field.column),
            field.name,
            names.type_of(column)
        );
    }
    code!(out, "}}\n");
    if !derives_eq {
        code!(
            out,
            "impl ::core::cmp::PartialEq for Features {{\n#[inline]\nfn eq(&self, other: &Self) -> bool {{\nlet mut same = true;"
        );
        fields.iter().for_each(|field| code!(out, "same &= self.{0} == other.{0};", field.name));
        code!(out, "same\n}}\n}}\n");
    }
    if fields
        .iter()
        .all(|field| field.ty.categories().is_none() && field.ty == fields[0].ty && !field.optional)
    {
        let array = format!("[{}; {}]", fields[0].ty.name(), fields.len());
        code!(
            out,
            "impl ::core::convert::From<{array}> for Features {{\n#[inline]\nfn from(values: {array}) -> Self {{\nSelf {{"
        );
        fields
            .iter()
            .enumerate()
            .for_each(|(index, field)| code!(out, "{}: values[{index}],", field.name));
        code!(out, "}}\n}}\n}}\n");
    }
}

fn category(
    out: &mut Writer,
    Enum { name, variants }: &Enum,
    labels: &[String],
    column: &str,
    option: &str,
) {
    let pairs = || variants.iter().zip(labels);
    code!(out, "/// The values of the column {}.", span(column));
    code!(
        out,
        "#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]\npub enum {name} {{"
    );
    pairs().for_each(|(variant, label)| code!(out, "/// {}\n{variant},", span(label)));
    code!(out, "}}\n\nimpl {name} {{\n/// Every variant, sorted by label.");
    out.list(
        &format!("pub const ALL: [Self; {}] = [", variants.len()),
        variants.iter().map(|variant| format!("Self::{variant}")),
        "];",
    );
    code!(
        out,
        "
        /// The text that stands for this variant in the data file.
        #[must_use]
        #[inline]
        pub const fn label(self) -> &'static str {{
            match self {{"
    );
    pairs().for_each(|(variant, label)| code!(out, "Self::{variant} => {label:?},"));
    let column = printable(column);
    code!(
        out,
        "}}
            }}

            /// The variant with exactly this label.
            #[must_use]
            #[inline]
            pub fn from_label(label: &str) -> {option}<Self> {{
                let index = Self::ALL.binary_search_by_key(&label, |variant| variant.label()).ok()?;
                Self::ALL.get(index).copied()
            }}
        }}

        impl ::core::fmt::Display for {name} {{
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {{
                f.pad(self.label())
            }}
        }}

        impl ::core::str::FromStr for {name} {{
            type Err = rt::UnknownLabel;

            fn from_str(label: &str) -> ::core::result::Result<Self, rt::UnknownLabel> {{
                Self::from_label(label).ok_or(rt::UnknownLabel {{ column: {column:?} }})
            }}
        }}

        impl rt::Category for {name} {{
            const ALL: &'static [Self] = &Self::ALL;

            fn label(self) -> &'static str {{
                self.label()
            }}

            fn from_label(label: &str) -> {option}<Self> {{
                Self::from_label(label)
            }}
        }}
    "
    );
}
