//! The steps from an origin to a table to train on.

use dtree_model::schema::{Field, Schema};
use dtree_model::text::{counted, quoted};
use dtree_model::{Column, Diagnostic, DiagnosticKind, Error, Provenance, Result, Rows, message};
use dtree_options::{Settings, TypeChoice};

use super::kept::{self, Kept};
use super::outliers::UsualTargets;
use super::{Groups, Table, Targets, nested, roles, structure, target, weights};
use crate::origin::{Origin, Purpose};

pub(super) fn table(
    origin: &mut dyn Origin,
    settings: &Settings,
    mut report: Vec<Diagnostic>,
) -> Result<Table> {
    if origin.rows() == 0 {
        return Err(Error::new(format!("{} has a header but no rows", origin.name())));
    }
    let reading = &settings.reading;
    let kept = reading.schema.as_ref().map(|path| Kept::load(path, origin)).transpose()?;
    let (roles, settings) = match &kept {
        Some(kept) => (kept.roles(origin, reading, &mut report)?, &kept.settings(settings)?),
        None => (roles::assign(origin, reading)?, settings),
    };
    let old = kept.as_ref().map(|kept| &kept.schema);
    let row_weights = keep_usable_rows(
        origin,
        (roles.target, old.map(|old| &old.target)),
        roles.weight,
        &mut report,
    )?;
    let mut fields = Vec::new();
    for (column, TypeChoice { ty, optional }) in origin.types(&roles, reading, &mut report)? {
        fields.push((
            column,
            Field { name: roles.names[column].clone(), column: String::new(), ty, optional },
        ));
    }
    let headers: Vec<_> = origin.headers().into_iter().map(String::from).collect();
    fields.iter_mut().for_each(|(column, field)| field.column.clone_from(&headers[*column]));
    let (_, target) = fields.pop().expect("a row has a target, so the target has a type");
    if fields.is_empty() {
        let left_out = report.iter().filter(|each| each.kind == DiagnosticKind::LeftOutColumns);
        let causes: String = left_out.map(|each| format!("; {}", each.cause)).collect();
        let fix = if headers.len() == 1 {
            "if it has several columns, set `delimiter`"
        } else {
            "name some with `features`"
        };
        return Err(Error::new(message!(
            origin.name(),
            " has no column to learn from besides the target{causes}; {fix}"
        )));
    }
    let is_asked_for = Vec::from_iter(
        fields
            .iter()
            .map(|(column, _)| reading.features.is_some() || roles.types[*column].is_some()),
    );
    let (mut features, mut columns) = (Vec::new(), Vec::new());
    for (column, mut field) in fields {
        let old = kept.as_ref().and_then(|kept| kept.field(column));
        report.extend(
            old.map(|old| kept::new_labels(origin, column, old, &field.ty)).transpose()?.flatten(),
        );
        let keys = origin.convert(column, &field.ty, Purpose::Training)?.column;
        // Requests are keyed by the old column's name, which in LightGBM's models has `_` for a space.
        old.into_iter().for_each(|old| field.column.clone_from(&old.column));
        field.optional |=
            reading.optional == Some(true) || old.is_none() && !keys.missing.is_empty();
        report.extend(kept::gaps(
            origin,
            column,
            &field,
            if field.optional { &[] } else { &keys.missing },
        ));
        features.push(field);
        columns.push(keys);
    }
    let old = old.filter(|old| old.target.ty.name() == target.ty.name());
    old.map(|old| kept::new_labels(origin, roles.target, &old.target, &target.ty)).transpose()?;
    let classes = old.map_or(Vec::new(), |old| old.classes.clone());
    let mut schema = Schema { features, target: Field { optional: false, ..target }, classes };
    let targets = target::settle(origin, &roles, settings, &mut schema)?;
    if let (Some(old), Targets::Classes { labels, .. }) = (old, &targets) {
        report.extend(kept::added(&schema.target.column, &labels[old.classes.len()..]));
    }
    let usual_targets = UsualTargets::of(&targets);
    report.extend(usual_targets.and_then(|usual| usual.warning(&targets, origin, roles.target)));
    let groups = structure::groups(origin, reading, roles.group)?;
    if let Some(groups) = &groups {
        groups.check_several()?;
        let features = Features { fields: &mut schema.features, columns: &mut columns };
        report.extend(leave_out_nested(features, &is_asked_for, groups, &targets));
    }
    let (weights, class_factors) =
        weights::combine(row_weights.clone(), reading.class_weight.as_ref(), &targets)?;
    let kept_positive = kept.as_ref().and_then(|kept| kept.positive_among(&schema));
    let provenance = Provenance::new(&schema.features, |_| true);
    Ok(Table {
        schema,
        rows: Rows { columns, count: origin.rows(), provenance },
        targets,
        weights,
        row_weights: row_weights.filter(|weights| weights.iter().any(|&weight| weight != 1.0)),
        groups,
        times: roles.order_by.map(|column| structure::times(origin, column)).transpose()?,
        kept_positive,
        lines: None,
        usual_targets,
        class_factors,
        diagnostics: report,
        reading: reading.clone(),
        format: reading.clone(),
    })
}

/// A table's features while it is made.
struct Features<'a> {
    fields: &'a mut Vec<Field>,
    columns: &'a mut Vec<Column>,
}

/// Removes and reports the features that only name parts of the groups, unless all of them do.
fn leave_out_nested(
    features: Features,
    is_asked_for: &[bool],
    groups: &Groups,
    targets: &Targets,
) -> Vec<Diagnostic> {
    let Features { fields, columns } = features;
    let is_nested = |&feature: &usize| {
        !is_asked_for[feature]
            && nested::is_nested(&fields[feature], &columns[feature], groups, targets)
    };
    let nested = Vec::from_iter((0..fields.len()).filter(is_nested));
    if nested.len() == fields.len() {
        return Vec::new();
    }
    let mut notes = Vec::new();
    for feature in nested.into_iter().rev() {
        columns.remove(feature);
        let name = quoted(&fields.remove(feature).column);
        let cause = format!("{name} was left out: none of its values occurs in two groups");
        notes.insert(0, Diagnostic::note(DiagnosticKind::LeftOutColumns, cause));
    }
    notes
}

/// Deletes and counts the rows without a target or with weight 0. Returns the others' weights.
pub(super) fn keep_usable_rows(
    origin: &mut dyn Origin,
    (target, known): (usize, Option<&Field>),
    weight: Option<usize>,
    report: &mut Vec<Diagnostic>,
) -> Result<Option<Vec<f64>>> {
    let delete = |origin: &mut dyn Origin, keep: Vec<bool>| {
        let count = keep.iter().filter(|&&kept| !kept).count();
        (count > 0).then(|| origin.retain(&keep)).map(|()| count)
    };
    origin.check_usable(target)?;
    let labelled = origin.present(target, known);
    if let Some(count) = delete(origin, labelled) {
        let cause = counted(count, "row has no target and was", "rows have no target and were")
            + " skipped";
        report.push(Diagnostic::warning(DiagnosticKind::UnlabelledRows, cause).counting(count));
    }
    let mut weights = weight
        .map(|column| weights::read(origin, column))
        .transpose()
        .map_err(|error| error.blame("weight"))?;
    if let Some(weights) = &mut weights
        && let Some(count) = delete(origin, weights.iter().map(|&weight| weight > 0.0).collect())
    {
        weights.retain(|&weight| weight > 0.0);
        let cause =
            counted(count, "row has weight 0 and was", "rows have weight 0 and were") + " skipped";
        report.push(Diagnostic::note(DiagnosticKind::SkippedLines, cause).counting(count));
    }
    if origin.rows() == 0 {
        let (name, weighed) =
            (quoted(origin.headers()[target]), weight.map_or("", |_| " and a weight above 0"));
        return Err(Error::new(format!(
            "no row of {} has a value for the target {name}{weighed}",
            origin.name()
        )));
    }
    Ok(weights.map(weights::exactly_summable))
}
