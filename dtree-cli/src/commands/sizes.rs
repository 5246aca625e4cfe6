use std::io::Write;

use clap::ArgMatches;
use dtree_learn::Options;
use dtree_learn::evaluate::cross_validate;
use dtree_model::text::rounded;
use serde_json::json;

use crate::views::columns;
use crate::views::svg::plot::{self, Point};
use crate::{Failure, arguments, progress};

const MOST_LEAVES: usize = 1024;
const MOST_LEAVES_OPTIMISED: usize = 64;

pub(crate) fn run(matches: &ArgMatches, out: &mut dyn Write) -> Result<(), Failure> {
    let picture = arguments::path(matches, "svg");
    // The budget that `optimize` insists on is what this varies.
    let most = if matches.contains_id("optimize") { MOST_LEAVES_OPTIMISED } else { MOST_LEAVES };
    let budget = if matches.contains_id("max_leaves") {
        Options::new()
    } else {
        Options::new().max_leaves(most)
    };
    let options = arguments::training_options(budget, matches)?;
    let (settings, table) = (options.check()?.training, super::read_table(&options)?);
    super::mention_unless_allowed(table.diagnostics(), &options)?;
    let (most, recipe) = (settings.max_leaves.unwrap_or(most), options.without("max_leaves"));
    let (mut points, mut metric) = (Vec::<Point>::new(), String::new());
    for max_leaves in std::iter::successors(Some(2.min(most)), |&leaves| {
        (leaves < most).then(|| most.min(2 * leaves))
    }) {
        let found = progress::showing("cross-validating", |progress| {
            cross_validate(&table, &recipe.clone().max_leaves(max_leaves), progress)
        })?;
        // Pruning has stopped the trees short of the budget, so a larger one would change nothing.
        if points.last().is_some_and(|last| {
            found.leaves <= last.leaves && 2.0 * found.leaves < last.max_leaves as f64
        }) {
            break;
        }
        let (name, score) = found.scores.headline();
        metric = name.to_string();
        points.push(Point { max_leaves, leaves: found.leaves, bytes: found.table_bytes, score });
    }
    picture
        .map(|path| super::write_output(path, &plot::draw(&points, &metric), out))
        .transpose()?;
    if matches.get_flag("json") {
        let sizes = points.iter().map(|point| json!({"max_leaves": point.max_leaves, "leaves": point.leaves, "table_bytes": point.bytes, "score": point.score}));
        return Ok(writeln!(
            out,
            "{}",
            json!({"metric": metric, "scored_on": "cross-validation", "sizes": sizes.collect::<Vec<_>>()})
        )?);
    }
    let header = ["max_leaves", "leaves", "table bytes", &metric].map(String::from).to_vec();
    let row = |point: &Point| {
        vec![
            point.max_leaves.to_string(),
            rounded(point.leaves),
            format!("{:.0}", point.bytes),
            format!("{:.4}", point.score),
        ]
    };
    write!(out, "{}", columns("rrrr", [header].into_iter().chain(points.iter().map(row))))?;
    Ok(writeln!(
        out,
        "\nScores are on rows held out by cross-validation. Sizes are the means of the folds' trees."
    )?)
}
