//! The options that the macro, the builder, the command and the library share.
//!
//! `list.rs` declares each option once. Front ends collect [`Value`]s by name, and
//! [`Options::check`] turns them into typed [`Settings`] or one error.

mod choices;
mod conflicts;
mod gates;
mod list;
mod parse;
mod saved;

use std::fmt;
use std::path::{Path, PathBuf};

use dtree_model::text::{quoted, suggestion};
use dtree_model::{Diagnostic, DiagnosticKind, Error, Metric, Result};
use encoding_rs::Encoding;

pub use choices::{Algo, Direction, Prune, SplitShape};
pub use dtree_model::lower::Layout;
pub use dtree_model::report::Value;
pub use dtree_model::schema::Task;
pub use dtree_model::tree::Criterion;
pub use gates::Gate;
use parse::FromValue;
pub use parse::{
    Alpha, Bounds, ClassWeight, Header, Kind, Smoothing, Threshold, TypeChoice, Types,
};

/// Options as a user gave them. The setters never fail: a mistake is reported on first use.
///
/// ```
/// # use dtree_options::{Algo, Options};
/// let options = Options::new().file("iris.csv").algo(Algo::C45).alpha(0.05);
/// assert_eq!(options.to_string(), r#"file = "iris.csv", algo = "c45", alpha = 0.05"#);
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    given: Vec<(String, Value)>,
    folder: PathBuf,
}

/// What an option affects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    /// How the text of a file is read.
    Format,
    /// Which columns are used, and as what.
    Data,
    /// How the tree is grown.
    Growth,
    /// How the tree is cut back.
    Pruning,
    /// The search for a better tree than the greedy one.
    Search,
    /// Forests and boosting.
    Ensembles,
    /// What a model is judged by, and how it answers.
    Scores,
    /// How training runs.
    Training,
    /// A model from another library.
    Import,
    /// The generated module.
    Output,
}

/// The options that say more of another library's model than its file does.
pub const FOR_IMPORTS: [&str; 4] = ["features", "classes", "types", "target"];

/// Every option that an import takes. `missing` and `allow` also have a use without one.
pub const BESIDE_IMPORTS: [&str; 6] = {
    let [features, classes, types, target] = FOR_IMPORTS;
    [features, classes, types, target, "missing", "allow"]
};

/// The description of one option, for front ends to present.
#[derive(Clone, Copy, Debug)]
pub struct Spec {
    /// Its name in the macro.
    pub name: &'static str,
    /// What it affects.
    pub group: Group,
    /// The shape of its value.
    pub kind: Kind,
    /// What it does.
    pub help: &'static str,
}

macro_rules! declare {
    ($(#[doc = $about:literal] $part:ident: $Part:ident {
        $($group:ident { $($(#[doc = $doc:literal])+ $name:ident: $type:ty,)* })*
    })*) => {
        /// Every option.
        pub const SPECS: &[Spec] = &[$($($(Spec {
            name: stringify!($name),
            group: Group::$group,
            kind: <$type>::KIND,
            help: concat!($($doc),+),
        },)*)*)*];

        /// Checked options, in a part for each stage. Each is `None` unless it was given.
        #[derive(Clone, Debug, Default)]
        pub struct Settings {$(#[doc = $about] pub $part: $Part,)*}

        $(
            #[doc = $about]
            #[derive(Clone, Debug, Default)]
            pub struct $Part {$($($(#[doc = $doc])+ pub $name: Option<$type>,)*)*}

            impl $Part {
                /// The first option that is given here, and that `other` lacks or gives otherwise.
                pub fn first_unlike(&self, other: &Self) -> Option<&'static str> {
                    $($(if self.$name.is_some() && self.$name != other.$name {
                        return Some(stringify!($name));
                    })*)*
                    None
                }
            }
        )*

        impl Settings {
            fn set(&mut self, name: &str, value: &Value) -> Result<()> {
                let wrong = |expected| Error::of(name, format!("`{name}` {expected}"));
                match name {
                    $($($(stringify!($name) => {
                        self.$part.$name = Some(<$type>::from_value(value).map_err(wrong)?);
                    })*)*)*
                    _ => return Err(unknown(name)),
                }
                Ok(())
            }
        }

        impl Options {$($($(
            $(#[doc = $doc])+
            #[must_use]
            pub fn $name(self, value: impl Into<Value>) -> Self {
                self.with(stringify!($name), value)
            }
        )*)*)*}
    };
}
crate::for_each_option!(declare);

fn unknown(name: &str) -> Error {
    let hint = match name {
        "ccp_alpha" | "cp" => "did you mean `alpha`?".into(),
        "min_samples_leaf" | "minbucket" => "did you mean `min_leaf`?".into(),
        "min_samples_split" => "did you mean `min_split`?".into(),
        "n_estimators" | "num_round" | "rounds" => "did you mean `trees`?".into(),
        "eta" => "did you mean `learning_rate`?".into(),
        "lambda" | "reg_lambda" => "did you mean `l2`?".into(),
        "algorithm" => "did you mean `algo`?".into(),
        "random_state" => "did you mean `seed`?".into(),
        "path" | "data" => "did you mean `file`?".into(),
        "sep" | "separator" => "did you mean `delimiter`?".into(),
        _ => suggestion(name, SPECS.iter().map(|spec| spec.name)),
    };
    Error::of(name, format!("no option {}; {hint}", quoted(name)))
}

impl Options {
    /// No options: every default.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives the option of this name.
    #[must_use]
    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.given.push((name.into(), value.into()));
        self
    }

    /// Takes back the option of this name.
    #[must_use]
    pub fn without(mut self, name: &str) -> Self {
        self.given.retain(|(given, _)| given != name);
        self
    }

    /// Keeps only the options of these groups.
    #[doc(hidden)]
    #[must_use]
    pub fn only(mut self, groups: &[Group]) -> Self {
        self.given
            .retain(|(name, _)| SPECS.iter().any(|s| s.name == name && groups.contains(&s.group)));
        self
    }

    /// Adds each of the `defaults` that was not given here.
    #[must_use]
    pub fn or(mut self, defaults: &Self) -> Self {
        for (name, value) in &defaults.given {
            if !self.has(name) {
                self.given.push((name.clone(), value.clone()));
            }
        }
        self
    }

    /// Looks for relative paths in this folder instead of the working directory.
    #[must_use]
    pub fn relative_to(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folder = folder.into();
        self
    }

    /// Each name and value, in the order given.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.given.iter().map(|(name, value)| (name.as_str(), value))
    }

    /// Whether the option of this name is given.
    pub fn has(&self, name: &str) -> bool {
        self.iter().any(|(given, _)| given == name)
    }

    /// Checks each option and their combination, and resolves the paths.
    #[doc(hidden)]
    pub fn check(&self) -> Result<Settings> {
        let mut settings = Settings::default();
        for (index, (name, value)) in self.iter().enumerate() {
            settings.set(name, value)?;
            if self.iter().take(index).any(|(earlier, _)| earlier == name) {
                return Err(Error::of(name, format!("`{name}` is given twice; keep one")));
            }
        }
        conflicts::check(self, &settings)?;
        let Settings { reading, training, output } = &mut settings;
        let others = [&mut reading.schema, &mut training.validation, &mut output.model];
        for path in reading.file.iter_mut().flatten().chain(others.into_iter().flatten()) {
            *path = self.folder.join(&path);
        }
        Ok(settings)
    }
}

impl Settings {
    /// Every file that these settings read.
    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        let others = [&self.reading.schema, &self.training.validation, &self.output.model];
        self.reading.file.iter().flatten().chain(others.into_iter().flatten()).map(PathBuf::as_path)
    }

    /// Whether the user should hear of it, or has accepted its kind with `allow`.
    pub fn reports(&self, diagnostic: &Diagnostic) -> bool {
        !self.allows(diagnostic.kind)
    }

    /// Whether `allow` lists this kind.
    pub fn allows(&self, kind: DiagnosticKind) -> bool {
        self.training.allow.iter().flatten().any(|&allowed| allowed == kind)
    }
}

/// The arguments of the `dtree!` call that has these options.
impl fmt::Display for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let arguments: Vec<_> =
            self.iter().map(|(name, value)| format!("{name} = {value}")).collect();
        f.write_str(&arguments.join(", "))
    }
}
