//! The procedural half of `dtree::dtree!`. Use that macro, from the `dtree-ml` package.

mod arguments;
mod cache;
mod output;

use std::path::PathBuf;

use dtree_build::{Host, Module, module_name};
use dtree_learn::{Error, Options};
use proc_macro::TokenStream;

use arguments::Arguments;

/// Takes the path of the `dtree` crate, and then the user's arguments.
#[doc(hidden)]
#[proc_macro]
pub fn expand(input: TokenStream) -> TokenStream {
    let mut input = input.into_iter();
    let facade = TokenStream::from_iter(input.next());
    let (arguments, mistake) = Arguments::parse(input.collect());
    let package = std::env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from).unwrap_or_default();
    let options = arguments.options().relative_to(package);
    let (span, message) = match mistake {
        Some(mistake) => mistake,
        None => match compile(&options, facade, &arguments) {
            Ok(tokens) => return tokens,
            Err(error) => (arguments.blame(&error), error.to_string()),
        },
    };
    output::failure(span, &message, intended_name(&options).as_deref())
}

fn compile(
    options: &Options,
    facade: TokenStream,
    arguments: &Arguments,
) -> Result<TokenStream, Error> {
    let settings = options.check()?;
    let module = cache::get_or_make(options, &settings, || Module::compile(options, Host::Macro))?;
    output::success(&module, facade, &settings, arguments.source_span())
}

/// The module's name, whatever is wrong with the other options.
fn intended_name(options: &Options) -> Option<String> {
    let only = |option: &str| {
        options
            .iter()
            .find(|(name, _)| *name == option)
            .map(|(name, value)| Options::new().with(name, value.clone()))
    };
    let naming = only("name")
        .unwrap_or_default()
        .or(&only("file").or_else(|| only("model")).unwrap_or_else(|| Options::new().file("_")));
    module_name(&naming.check().ok()?).ok()
}
