//! The one pipeline behind the macro, the builder and the command: options, model, module.

use dtree_import::Loaded;
use dtree_model::schema::names::{self, Case};
use dtree_model::text::printable;
use dtree_model::{Diagnostic, Error, Model, Result, files, message};
use dtree_options::{Options, Settings};

use crate::patience::{self, PATIENCE};
use crate::rust::{self, Host, Item};

/// A generated module.
#[derive(Debug)]
pub struct Module {
    /// Its name.
    pub name: String,
    /// The whole `mod` item.
    pub source: String,
    /// What the user should hear of its training or its import.
    pub diagnostics: Vec<Diagnostic>,
}

impl Module {
    /// The same as [`Self::compile`], but if training takes long, `tell` gets a line that says so
    /// while it goes on.
    pub fn compile_aloud(
        options: &Options,
        host: Host,
        tell: impl FnOnce(String) + Send,
    ) -> Result<Self> {
        let (settings, compile) = (options.check()?, || Self::compile(options, host));
        let Some([file, ..]) = settings.reading.file.as_deref() else { return compile() };
        let line = patience::advice(
            &module_name(&settings, host)?,
            settings.training.algo,
            &files::name(file),
        );
        patience::watching(PATIENCE, || tell(line), compile)
    }

    /// Trains on the options' `file`, or loads their `model`, and generates the module.
    pub fn compile(options: &Options, host: Host) -> Result<Self> {
        let settings = options.check()?;
        // These mistakes should not wait for a long training.
        Item::new(module_name(&settings, host)?, &settings.output, host)?;
        let Some(path) = &settings.output.model else {
            return Self::train(options, &settings, host);
        };
        let Loaded { model, diagnostics } =
            dtree_import::load(path, options).map_err(|error| error.blame("model"))?;
        let facts = model.facts();
        for gate in settings.training.gates(facts.score.metric)? {
            gate.check(&facts.all_scores(), facts.score.scored_on)?;
        }
        Ok(Self { diagnostics, ..Self::of_model(&model, &settings, host)? })
    }

    #[cfg(feature = "learner")]
    fn train(options: &Options, settings: &Settings, host: Host) -> Result<Self> {
        let training = dtree_learn::train(&dtree_learn::Table::read(options)?, options)?;
        Ok(Self {
            diagnostics: training.diagnostics,
            ..Self::of_model(&training.model, settings, host)?
        })
    }

    #[cfg(not(feature = "learner"))]
    fn train(_: &Options, _: &Settings, host: Host) -> Result<Self> {
        let feature =
            if host == Host::Macro { "`macros` of dtree-ml" } else { "`train` of dtree-build" };
        Err(Error::of(
            "file",
            format!("training needs the feature {feature}; turn it on, or give a saved `model`"),
        ))
    }

    /// The module of a model that is at hand.
    pub fn of_model(model: &Model, settings: &Settings, host: Host) -> Result<Self> {
        let item = Item::new(module_name(settings, host)?, &settings.output, host)?;
        let source = rust::source(model, &model.lower(settings.output.layout)?, &item);
        Ok(Self { name: item.name, source, diagnostics: Vec::new() })
    }
}

/// The `name` option, or else the stem of the data file or model.
pub fn module_name(settings: &Settings, host: Host) -> Result<String> {
    match (
        &settings.output.name,
        settings.reading.file.iter().flatten().next().or(settings.output.model.as_ref()),
    ) {
        (_, None) => Err(Error::of("file", message!("no data file; add ", file = "data.csv"))),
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
            let name = names::name(
                &files::unpacked(path).file_stem().unwrap_or_default().to_string_lossy(),
                Case::Snake,
            );
            // A macro's output may not shadow the crate that the macro came from.
            Ok(if host == Host::Macro && ["dtree", "core", "std"].contains(&name.as_str()) {
                name + "_"
            } else {
                name
            })
        }
    }
}
