//! The procedural half of `dtree::dtree!`. Use that macro, from the `dtree-ml` package.

mod arguments;
mod cache;
mod output;

use std::path::PathBuf;

use dtree_build::{Host, Module, module_name};
use dtree_model::Result;
use dtree_options::Options;
use proc_macro2::TokenStream;

use arguments::{Arguments, Mistake};

/// Takes the path of the `dtree` crate, and then the user's arguments.
#[doc(hidden)]
#[proc_macro]
pub fn expand(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let mut input = TokenStream::from(input).into_iter();
    let facade = TokenStream::from_iter(input.next());
    let (arguments, mistake) = Arguments::parse(input.collect());
    let package = std::env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from).unwrap_or_default();
    let options = arguments.options().relative_to(package);
    let error = match mistake {
        Some(Mistake::Syntax(error)) => error,
        Some(Mistake::Reported) => {
            return output::nothing(intended_name(&options).as_deref()).into();
        }
        None => match compile(&options, &facade, &arguments) {
            Ok(tokens) => return tokens.into(),
            Err(error) => syn::Error::new(arguments.blame(&error), error),
        },
    };
    output::failure(&error, intended_name(&options).as_deref()).into()
}

fn compile(options: &Options, facade: &TokenStream, arguments: &Arguments) -> Result<TokenStream> {
    let settings = options.check()?;
    if settings.output.serde == Some(true) && !cfg!(feature = "serde") {
        return Err(dtree_model::Error::of(
            "serde",
            "`serde` needs the feature `serde` of dtree-ml; turn it on",
        ));
    }
    let watches = settings.inputs().map(output::watch).collect::<Result<TokenStream>>()?;
    let entry = cache::get_or_make(options, &settings, || {
        Module::compile_aloud(options, Host::Macro, output::note)
    })?;
    Ok(output::success(&entry, facade, &watches, arguments.source_span()))
}

/// The module's name, whatever is wrong with the other options.
fn intended_name(options: &Options) -> Option<String> {
    let only = |option: &str| {
        options
            .iter()
            .find(|(name, _)| *name == option)
            .map(|(name, value)| Options::new().with(name, value.clone()))
    };
    let source = only("file").or_else(|| only("model")).unwrap_or_else(|| Options::new().file("_"));
    module_name(&only("name").unwrap_or_default().or(&source).check().ok()?, Host::Macro).ok()
}
