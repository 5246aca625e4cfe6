//! What a file cannot show of its library's meaning. The user hears of each, unless an option settles it.

use dtree_model::report::Value;
use dtree_model::schema::Schema;
use dtree_model::text::{normalized, quoted};
use dtree_model::{Diagnostic, DiagnosticKind, Error, ErrorKind, Result, message};
use dtree_options::Settings;

use crate::foreign::Doubt;

/// The diagnostic for a doubt about the file of this `name`, or the error if it is likely to mislead.
pub(crate) fn diagnostic(
    doubt: Doubt,
    name: &str,
    schema: &Schema,
    settings: &Settings,
) -> Result<Option<Diagnostic>> {
    let column = |feature: usize| &schema.features[feature].column;
    let typing = |feature, ty: &str| message!(types = (column(feature), Value::Bare(ty.into())));
    match doubt {
        Doubt::UnnamedCodes { feature } | Doubt::WhoseNames { feature, .. }
            if is_typed(feature, schema, settings) =>
        {
            Ok(None)
        }
        Doubt::UnnamedCodes { feature } => {
            let cause = format!(
                "the file has no names for the category {}, so its values must be the codes that training saw; pandas numbers the sorted values from 0",
                quoted(column(feature))
            );
            let fix = message!("pass such codes, and say so with ", typing(feature, "Option<i32>"));
            Ok(Some(Diagnostic::warning(DiagnosticKind::AmbiguousColumns, cause).with_fix(fix)))
        }
        Doubt::WhoseNames { feature, rival, is_likely } => {
            let cause = format!(
                "has a list of category names that may belong to {} or, as an ordered category, to {}",
                quoted(column(feature)),
                quoted(column(rival))
            );
            let fix = message!(
                "if it is the first's, say so with ",
                typing(feature, "category"),
                "; if not, train with the second as plain numbers"
            );
            if is_likely {
                return Err(Error::of_kind(ErrorKind::Model, message!("{name} {cause}; ", fix)));
            }
            let cause = format!("the file {cause}");
            Ok(Some(Diagnostic::warning(DiagnosticKind::AmbiguousColumns, cause).with_fix(fix)))
        }
        Doubt::WhatIsMissing if settings.reading.missing.is_some() => Ok(None),
        Doubt::WhatIsMissing => {
            let cause = "the file does not say what stood for a missing value, so only NaN does";
            let fix = message!(
                "if it was trained on a sparse matrix, add ",
                missing = [0],
                ", or give the `missing` that it was trained with"
            );
            Ok(Some(Diagnostic::note(DiagnosticKind::MissingValues, cause.into()).with_fix(fix)))
        }
        Doubt::RawScores if settings.allows(DiagnosticKind::RawScores) => Ok(None),
        Doubt::RawScores => Err(Error::of_kind(
            ErrorKind::Model,
            message!(
                "{name} gives raw scores, and not probabilities; export it with probabilities, or take 1 for the class answered with ",
                allow = [DiagnosticKind::RawScores]
            ),
        )),
    }
}

/// Whether `types` names the feature.
fn is_typed(feature: usize, schema: &Schema, settings: &Settings) -> bool {
    let field = &schema.features[feature];
    let mut named = settings.reading.types.iter().flat_map(|types| &types.columns);
    named.any(|(name, _)| [&field.column, &field.name].contains(&&normalized(name)))
}
