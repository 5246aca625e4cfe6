//! What the user should hear about the folds, from whichever front end made them.

use std::collections::HashSet;

use dtree_data::{Table, Targets};
use dtree_model::text::quoted;
use dtree_model::{Diagnostic, DiagnosticKind, message};

use super::{Holdout, Settled, alike};
use crate::grow::Sample;

/// Nearly every large table has a few copies, so they get a note only from this share of the rows.
const NOTED_SHARE_OF_COPIES: f64 = 0.1;
const MOST_NAMED_CLASSES: usize = 5;

/// `given` is the table before it was `settled`, and `sample` has all the settled rows.
pub(crate) fn diagnostics(
    given: &Table,
    settled: &Settled,
    holdout: Holdout,
    sample: &Sample,
) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    if settled.copies as f64 >= NOTED_SHARE_OF_COPIES * given.rows.len() as f64 {
        let cause = format!(
            "{} of the rows are copies of others, and are held out together with those",
            settled.copies
        );
        found.push(Diagnostic::note(DiagnosticKind::CopiedRows, cause).counting(settled.copies));
    }
    if given.is_structured() {
        found.extend(unjudged_classes(holdout, sample));
        return found;
    }
    if settled.parts_weights {
        let cause = "whole weights count as copies of a row, which fall into different folds";
        let fix = message!("if they are not counts, keep each row whole with ", group = "@row");
        found.push(Diagnostic::note(DiagnosticKind::AlikeRows, cause.into()).with_fix(fix));
    }
    found.extend(alike::warning(given));
    found
}

fn unjudged_classes(holdout: Holdout, sample: &Sample) -> Option<Diagnostic> {
    let table = holdout.data.table;
    let Targets::Classes { classes, labels } = &table.targets else { return None };
    let unjudged = holdout.unjudged_classes(&holdout.strict(sample), &sample.rows);
    let first = *unjudged.first()?;

    let named = unjudged.iter().take(MOST_NAMED_CLASSES).map(|&class| quoted(&labels[class]));
    let mut names = Vec::from_iter(named).join(", ");
    if unjudged.len() > MOST_NAMED_CLASSES {
        names += &format!(" and {} more", unjudged.len() - MOST_NAMED_CLASSES);
    }
    let subject = match unjudged.len() {
        1 => format!("the class {names} lies"),
        _ => format!("each of the classes {names} lies"),
    };
    let place = match &table.groups {
        Some(groups) if table.times.is_none() => {
            let own =
                classes.iter().zip(&groups.of_rows).filter(|(class, _)| **class as usize == first);
            let own: HashSet<_> = own.map(|(_, group)| group).collect();
            if own.len() == 1 { "one group" } else { "too few groups" }
        }
        Some(_) => "too few groups or times",
        None => "one stretch of time",
    };
    let cause = format!(
        "{subject} in {place}, so no held-out score shows how well new rows of it are found"
    );
    let fix =
        message!("record more of it, or accept that with ", allow = [DiagnosticKind::WeakFolds]);
    Some(Diagnostic::warning(DiagnosticKind::WeakFolds, cause).with_fix(fix))
}
