//! An evaluation as text and as JSON.

use dtree_learn::Metric;
use dtree_learn::evaluate::{CalibrationBin, Confusion, Evaluation, Scores};
use dtree_model::text::{counted, printable, quoted, rounded};
use dtree_model::word::Word;
use serde_json::{Value, json};

use super::reports::score;
use super::{columns, table};

/// A wider confusion matrix is left to `--json`.
const MOST_CLASSES: usize = 30;

pub(crate) fn text(evaluation: &Evaluation) -> String {
    let worst = evaluation.worst_group.as_ref().map(|group| {
        let (value, rows) = (score(group.metric, group.value), counted(group.rows, "row", "rows"));
        format!(
            "\nThe worst group is {}, with {} {value} on {rows}.\n",
            quoted(&group.name),
            group.metric
        )
    });
    match &evaluation.scores {
        Scores::Classification(confusion) => {
            headline(&evaluation.scores, confusion)
                + &worst.unwrap_or_default()
                + &by_class(confusion)
                + &calibration(confusion)
        }
        Scores::Regression(errors) => {
            let rows = [("RMSE", errors.rmse), ("MAE", errors.mae), ("R²", errors.r_squared)];
            columns("ll", rows.map(|(name, value)| vec![name.into(), rounded(value)]))
                + &worst.unwrap_or_default()
        }
    }
}

fn headline(scores: &Scores, confusion: &Confusion) -> String {
    let supports = confusion.classes().into_iter().map(|class| class.support);
    let commonest = supports.clone().fold(0.0, f64::max) / supports.sum::<f64>();
    let scope = confusion.positive.map_or("mean over the classes".into(), |class| {
        format!("for {}", quoted(&confusion.labels[class]))
    });
    let row = |(metric, value): (Metric, f64)| {
        let remark = match metric {
            Metric::BalancedAccuracy => "",
            _ if metric.is_loss() => "lower is better",
            _ => &scope,
        };
        vec![metric.to_string(), score(metric, value), remark.into()]
    };
    let others = scores.all().into_iter().filter(|(metric, _)| {
        !matches!(metric, Metric::Accuracy | Metric::Precision | Metric::Recall)
    });
    format!(
        "accuracy {:.4}; always the commonest class would give {commonest:.4}\n\n{}",
        confusion.accuracy(),
        columns("lrl", others.map(row))
    )
}

fn by_class(confusion: &Confusion) -> String {
    let labels: Vec<_> =
        confusion.labels.iter().map(|label| printable(label).into_owned()).collect();
    let rows = labels.iter().zip(confusion.classes());
    let rows = rows.map(|(label, class)| {
        vec![
            label.clone(),
            format!("{:.4}", class.precision),
            format!("{:.4}", class.recall),
            rounded(class.support),
        ]
    });
    let report = table("lr", &["class", "precision", "recall", "rows"], rows);
    if labels.len() > MOST_CLASSES {
        return format!("\n{report}\n--json has the confusion matrix.\n");
    }
    let header: Vec<_> =
        ["actual \\ predicted"].into_iter().chain(labels.iter().map(String::as_str)).collect();
    let counts = |actual: usize| {
        (0..labels.len()).map(move |predicted| rounded(confusion.count(actual, predicted)))
    };
    let matrix = labels
        .iter()
        .enumerate()
        .map(|(actual, label)| [label.clone()].into_iter().chain(counts(actual)).collect());
    format!("\n{report}\n{}", table("lr", &header, matrix))
}

/// Whose probability the calibration bins go by.
pub(super) fn calibrated(confusion: &Confusion) -> String {
    format!(
        "p({})",
        confusion.positive.map_or("likeliest".into(), |class| printable(&confusion.labels[class]))
    )
}

fn calibration(confusion: &Confusion) -> String {
    let row = |bin: &CalibrationBin| {
        vec![
            format!("{:.1} to {:.1}", bin.range[0], bin.range[1]),
            rounded(bin.rows),
            format!("{:.4}", bin.predicted),
            format!("{:.4}", bin.observed),
        ]
    };
    format!(
        "\n{}",
        table(
            "lr",
            &[&calibrated(confusion), "rows", "predicted", "observed"],
            confusion.probabilities.calibration.iter().map(row)
        )
    )
}

/// A key for each metric that applies, and the tables.
pub(crate) fn json(evaluation: &Evaluation) -> Value {
    let mut object = match &evaluation.scores {
        Scores::Regression(_) => json!({"task": "regression"}),
        Scores::Classification(confusion) => {
            let count = confusion.labels.len();
            let matrix: Value = (0..count)
                .map(|actual| {
                    (0..count)
                        .map(|predicted| confusion.count(actual, predicted))
                        .collect::<Value>()
                })
                .collect();
            let classes = confusion.labels.iter().zip(confusion.classes());
            let classes: Value = classes.map(|(label, class)| json!({"label": label, "precision": class.precision, "recall": class.recall, "f1": class.f1, "support": class.support})).collect();
            let bins = confusion.probabilities.calibration.iter();
            let bins: Value = bins.map(|bin| json!({"from": bin.range[0], "to": bin.range[1], "rows": bin.rows, "predicted": bin.predicted, "observed": bin.observed})).collect();
            let positive = confusion.positive.map(|class| &confusion.labels[class]);
            json!({"task": "classification", "positive": positive, "classes": classes, "confusion": matrix, "calibration": bins})
        }
    };
    evaluation
        .scores
        .all()
        .into_iter()
        .for_each(|(metric, value)| object[metric.word()] = value.into());
    if let Some(group) = &evaluation.worst_group {
        object["worst_group"] = json!({"group": group.name, "rows": group.rows, "metric": group.metric.word(), "score": group.value});
    }
    (object["rows"], object["leaves"]) = (evaluation.rows.into(), evaluation.leaves.into());
    object
}
