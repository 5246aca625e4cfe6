use std::io::Write;

use clap::ArgMatches;
use dtree_build::{Host, Module};
use dtree_learn::{Model, Options};

use crate::views::{dot, rules, svg};
use crate::{Failure, arguments};

const PICTURED_ENDS: usize = 128;

pub(crate) fn run(matches: &ArgMatches, out: &mut dyn Write) -> Result<(), Failure> {
    let path = arguments::operand(matches, "MODEL");
    let options = arguments::options(Options::new().model(path), matches)?;
    let format = matches.get_one::<String>("format").map_or("text", String::as_str);
    let depth = matches.get_one::<usize>("depth").copied();
    let misplaced = if format == "rust" {
        depth.map(|_| "depth")
    } else {
        options.iter().nth(1).map(|(name, _)| name)
    };
    if let Some(flag) = misplaced {
        return Err(Failure::usage(format!(
            "`--{flag}` does not apply to `--format {format}`; remove it"
        )));
    }
    let model = Model::load(path)?;
    let pictured = || depth.unwrap_or_else(|| model.tree().depth_within(PICTURED_ENDS));
    match format {
        "rules" => rules::write(&model, depth.unwrap_or(usize::MAX), out)?,
        "dot" => write!(out, "{}", dot::draw(&model, pictured()))?,
        "svg" => write!(out, "{}", svg::tree::draw(&model, pictured()))?,
        "rust" => write!(
            out,
            "{}",
            Module::of_model(&model, &options.check()?, Host::File(Host::FACADE))?.source
        )?,
        _ => {
            model.lines(depth.unwrap_or(usize::MAX)).try_for_each(|line| writeln!(out, "{line}"))?
        }
    }
    Ok(())
}
