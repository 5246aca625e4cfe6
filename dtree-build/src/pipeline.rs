//! The one pipeline behind the macro, the builder and the command: options, model, module.

use dtree_learn::options::Settings;
use dtree_learn::schema::names::{self, Case};
use dtree_learn::text::printable;
use dtree_learn::{Error, Model, Options, Result, Table, train};

use crate::emit;

/// Where a module's source will stand.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Host<'a> {
    /// In a macro's output. The macro imports the runtime as `rt`, and most lints pass it by.
    Macro,
    /// In a file, which finds the runtime at this path.
    File {
        /// The path.
        runtime: &'a str,
    },
}

impl Host<'_> {
    /// The runtime as the `dtree-ml` package exports it.
    pub const RUNTIME: &'static str = "::dtree::runtime";
}

/// A generated module.
#[derive(Debug)]
pub struct Module {
    /// Its name.
    pub name: String,
    /// The whole `mod` item.
    pub source: String,
    /// What training warned of.
    pub warnings: Vec<String>,
}

impl Module {
    /// Trains on the options' `file`, or loads their `model`, and generates the module.
    pub fn compile(options: &Options, host: Host) -> Result<Self> {
        let settings = options.check()?;
        // These mistakes should not wait for a long training.
        module_name(&settings)?;
        visibility(&settings)?;
        if let Some(path) = &settings.model {
            let model = Model::load(path).map_err(|error| error.blame("model"))?;
            settings.min_score.map_or(Ok(()), |least| model.facts().score.require(least))?;
            return Self::of_model(&model, &settings, host);
        }
        let training = train(&Table::read(options)?, options)?;
        Ok(Self {
            warnings: training.warnings,
            ..Self::of_model(&training.model, &settings, host)?
        })
    }

    /// The module of a model that is at hand.
    pub fn of_model(model: &Model, settings: &Settings, host: Host) -> Result<Self> {
        let name = module_name(settings)?;
        let source = emit::module(
            model,
            &format!("{}mod {name}", visibility(settings)?),
            settings.layout,
            host,
        )?;
        Ok(Self { name, source, warnings: Vec::new() })
    }
}

/// The `name` option, or else the stem of the data file or model.
pub fn module_name(settings: &Settings) -> Result<String> {
    match (&settings.name, settings.file.as_ref().or(settings.model.as_ref())) {
        (_, None) => Err(Error::new("no data file; add `file = \"data.csv\"`")),
        (Some(name), _) if names::is_identifier(name) => Ok(name.clone()),
        (Some(name), _) => {
            let why = format!(
                "`{}` is not a Rust name; try `{}`",
                printable(name),
                names::name(name, Case::Snake)
            );
            Err(Error::of("name", why))
        }
        (None, Some(path)) => {
            Ok(names::name(&path.file_stem().unwrap_or_default().to_string_lossy(), Case::Snake))
        }
    }
}

fn visibility(settings: &Settings) -> Result<&'static str> {
    match settings.vis.as_deref().unwrap_or("pub").replace(' ', "").as_str() {
        "pub" => Ok("pub "),
        "pub(crate)" => Ok("pub(crate) "),
        "pub(super)" => Ok("pub(super) "),
        "pub(self)" | "" => Ok(""),
        _ => {
            Err(Error::of("vis", "`vis` must be `pub`, `pub(crate)`, `pub(super)` or `pub(self)`"))
        }
    }
}
