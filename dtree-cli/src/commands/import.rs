use std::io::Write;

use clap::ArgMatches;
use dtree_learn::{Import, Options};

use crate::views::reports;
use crate::{Failure, arguments, failure};

pub(crate) fn run(matches: &ArgMatches, out: &mut dyn Write) -> Result<(), Failure> {
    let (path, output) = (arguments::operand(matches, "MODEL"), arguments::path(matches, "out"));
    let options = arguments::options(Options::new().model(path), matches)?;
    super::check_output(output, [path])?;
    super::check_model_name(output)?;
    let Import { model, diagnostics } = super::load_to_convert(path, &options)?;
    failure::mention(&diagnostics);
    output.map(|path| super::write_output(path, &model.to_json(), out)).transpose()?;
    let call = output.map_or(options, |saved| Options::new().model(saved));
    Ok(writeln!(
        out,
        "{}\n{}\ndtree::dtree!({call});",
        reports::features(&model),
        reports::summary(&model)
    )?)
}
