use std::io::Write;

use clap::ArgMatches;
use dtree_build::{Host, Module, header, module_name};
use dtree_learn::{Import, Options};

use crate::views::{dot, reports, rules, svg};
use crate::{Failure, arguments, failure};

const PICTURED_ENDS: usize = 128;

pub(crate) fn run(matches: &ArgMatches, out: &mut dyn Write) -> Result<(), Failure> {
    let path = arguments::operand(matches, "MODEL");
    let options = arguments::options(Options::new().model(path), matches)?;
    let format = matches.get_one::<String>("format").map_or("text", String::as_str);
    let depth = matches.get_one::<usize>("depth").copied();
    let tree = matches.get_one::<usize>("tree").copied();
    let is_code = ["rust", "c"].contains(&format);
    let misplaced = if is_code {
        depth
            .map(|_| "depth")
            .or(tree.map(|_| "tree"))
            .or(["vis", "serde"].into_iter().find(|name| format == "c" && options.has(name)))
    } else {
        options
            .iter()
            .skip(1)
            .map(|(name, _)| name)
            .find(|name| !dtree_options::BESIDE_IMPORTS.contains(name))
    };
    if let Some(flag) = misplaced {
        return Err(Failure::usage(format!(
            "`--{flag}` does not apply to `--format {format}`; remove it"
        )));
    }
    if is_code && arguments::is_standard(path) && !options.has("name") {
        return Err(Failure::usage(
            "a model from the standard input has no name; give it `--name`",
        ));
    }
    let Import { model: whole, diagnostics } = super::load_to_convert(path, &options)?;
    failure::mention(&diagnostics);
    let trees = || format!("`--tree N`, from 0 to {}", whole.trees().len() - 1);
    let member = tree
        .map(|index| {
            whole.member(index).ok_or_else(|| {
                Failure::usage(format!("there is no tree {index}; give {}", trees()))
            })
        })
        .transpose()?;
    let model = member.as_ref().unwrap_or(&whole);
    match format {
        "text" if model.is_ensemble() && depth.is_none() => {
            return Ok(writeln!(
                out,
                "{}\n{}\n{} shows a tree.",
                reports::features(model),
                reports::summary(model),
                trees()
            )?);
        }
        _ if model.is_ensemble() && !is_code => {
            return Err(Failure::usage(format!(
                "the model is an ensemble; choose a tree to show with {}",
                trees()
            )));
        }
        _ => {}
    }
    let pictured = || depth.unwrap_or_else(|| model.tree().depth_within(PICTURED_ENDS));
    match format {
        "rules" => rules::write(model, depth.unwrap_or(usize::MAX), out)?,
        "dot" => write!(out, "{}", dot::draw(model, pictured()))?,
        "svg" => write!(out, "{}", svg::tree::draw(model, pictured()))?,
        "c" => {
            let settings = options.check()?;
            let name = settings
                .output
                .name
                .clone()
                .map_or_else(|| module_name(&settings, Host::File(Host::FACADE)), Ok)?;
            write!(out, "{}", header(model, &name, settings.output.layout)?)?
        }
        "rust" => write!(
            out,
            "{}",
            Module::of_model(model, &options.check()?, Host::File(Host::FACADE))?.source
        )?,
        _ => {
            model.lines(depth.unwrap_or(usize::MAX)).try_for_each(|line| writeln!(out, "{line}"))?
        }
    }
    Ok(())
}
