use std::env;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use dtree_model::files::write_atomically;
use dtree_model::text::printable;
use dtree_model::{Error, ErrorKind, Result};
use dtree_options::{Options, Value};

use crate::pipeline::Module;
use crate::rust::Host;

/// The options of `dtree!` as methods. Each takes what the macro takes, as a Rust value: a number,
/// a string or its enum, an array for a list, and an array of pairs for a map.
#[derive(Clone, Debug)]
#[must_use = "nothing is written until `compile` is called"]
pub struct Builder {
    options: Options,
    runtime: String,
}

macro_rules! setters {
    ($(#[$about:meta] $part:ident: $Part:ident {
        $($group:ident { $($(#[doc = $doc:literal])+ $name:ident: $type:ty,)* })*
    })*) => {
        impl Builder {$($($(
            $(#[doc = $doc])+
            pub fn $name(self, value: impl Into<Value>) -> Self {
                Self { options: self.options.$name(value), ..self }
            }
        )*)*)*}
    };
}
dtree_options::for_each_option!(setters);

impl Default for Builder {
    fn default() -> Self {
        Self { options: Options::new(), runtime: Host::FACADE.into() }
    }
}

impl Builder {
    /// Will train on this file. Paths are relative to the package's `Cargo.toml`.
    pub fn new(file: impl AsRef<Path>) -> Self {
        Self::default().file(file.as_ref())
    }

    /// Will compile this saved model.
    pub fn from_model(model: impl AsRef<Path>) -> Self {
        Self::default().model(model.as_ref())
    }

    /// The crate in which the module finds the runtime, if not `::dtree`: for example `::trees`
    /// for a renamed dependency, or `::dtree_runtime`.
    pub fn runtime(self, path: impl Into<String>) -> Self {
        Self { runtime: path.into(), ..self }
    }

    /// Writes `$OUT_DIR/<name>.rs`, and tells Cargo to run again when an input changes.
    pub fn compile(self) -> Result<()> {
        static WRITTEN: Mutex<Vec<(PathBuf, String)>> = Mutex::new(Vec::new());
        let folder = |name| {
            env::var_os(name).map(PathBuf::from).ok_or_else(|| {
                Error::of_kind(
                    ErrorKind::Io,
                    format!("{name} is not set; call `compile` from build.rs"),
                )
            })
        };
        let (out_dir, options) =
            (folder("OUT_DIR")?, self.options.relative_to(folder("CARGO_MANIFEST_DIR")?));
        for input in options.check()?.inputs() {
            // A line break would start another directive.
            let Some(path) = input.to_str().filter(|path| !path.contains(['\n', '\r'])) else {
                return Err(Error::of_kind(
                    ErrorKind::Io,
                    format!(
                        "Cargo cannot watch {}; rename it",
                        printable(&input.to_string_lossy())
                    ),
                ));
            };
            println!("cargo::rerun-if-changed={path}");
        }
        let tell = |line| println!("cargo::warning=note: {line}");
        let module = Module::compile_aloud(&options, Host::File(&self.runtime), tell)?;
        for diagnostic in &module.diagnostics {
            // Cargo shows a build script's notes in no other way.
            let level = if diagnostic.is_warning { "" } else { "note: " };
            println!("cargo::warning={level}{}: {diagnostic}", module.name);
        }
        let path = out_dir.join(format!("{}.rs", module.name));
        let mut written = WRITTEN.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        if written.iter().any(|(earlier, source)| *earlier == path && *source != module.source) {
            return Err(Error::of(
                "name",
                format!("two modules are named `{}`; give one another `name`", module.name),
            ));
        }
        write_atomically(&path, &module.source)?;
        written.push((path, module.source));
        Ok(())
    }
}
