use std::io::Write;

use clap::ArgMatches;
use clap_complete::Shell;

use crate::{Failure, arguments};

pub(crate) fn run(matches: &ArgMatches, out: &mut dyn Write) -> Result<(), Failure> {
    let (shell, mut script) =
        (*matches.get_one::<Shell>("SHELL").expect("the operand is required"), Vec::new());
    // The generator would panic if the output were closed.
    clap_complete::generate(shell, &mut arguments::command(), "dtree", &mut script);
    Ok(out.write_all(&script)?)
}
