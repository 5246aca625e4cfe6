//! Options that take one of a few words.

use super::Value;
use super::parse::{FromValue, Kind};
use crate::text::{quoted, suggestion};

macro_rules! choices {
    ($($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $word:literal,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name {$($(#[$variant_doc])* $variant,)*}

        impl $name {
            /// The word that options use for it.
            pub fn word(self) -> &'static str {
                match self {$(Self::$variant => $word,)*}
            }

            pub(crate) fn from_word(word: &str) -> Option<Self> {
                match word {
                    $($word => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }

        impl FromValue for $name {
            const KIND: Kind = Kind::Text;

            fn from_value(value: &Value) -> Result<Self, String> {
                let word = String::from_value(value)?;
                Self::from_word(&word)
                    .ok_or_else(|| format!("cannot be {}; {}", quoted(&word), suggestion(&word, [$($word),*])))
            }
        }

        impl From<$name> for Value {
            fn from(choice: $name) -> Self {
                choice.word().into()
            }
        }
    )*};
}

choices! {
    /// A preset of criterion, split shape and pruning.
    Algo {
        /// Information gain, a branch per category, no pruning.
        Id3 = "id3",
        /// Gain ratio with Quinlan's safeguards, a branch per category, error-based pruning.
        C45 = "c45",
        /// Two-way splits, pruned by cost-complexity.
        Cart = "cart",
        /// Whichever recipe cross-validates best.
        Auto = "auto",
    }
    /// What kind of answer the tree gives.
    Task {
        /// One of the target's values.
        Classification = "classification",
        /// A mean of the target's values.
        Regression = "regression",
    }
    /// What a split should improve.
    Criterion {
        /// Information gain, in bits.
        Entropy = "entropy",
        /// Information gain over the entropy of the children's sizes.
        GainRatio = "gain_ratio",
        /// The chance that two rows differ in class.
        Gini = "gini",
        /// The mean squared distance from the mean.
        SquaredError = "squared_error",
    }
    /// How a text column splits.
    SplitShape {
        /// A branch per category.
        Multiway = "multiway",
        /// Two sets of categories.
        Subset = "subset",
        /// One category against the others.
        OneVsRest = "one_vs_rest",
    }
    /// The ways of pruning that take no number.
    Prune {
        /// Keep the tree as it grew.
        None = "none",
        /// Remove each subtree that does not help on held-out rows.
        ReducedError = "reduced_error",
    }
    /// The form of the generated `predict`.
    Layout {
        /// Nested `if` and `match`.
        Branches = "branches",
        /// A loop over a packed table.
        Table = "table",
    }
    /// Something that training warns of unless `allow` names it.
    Warning {
        /// Rows without a target were skipped.
        UnlabelledRows = "unlabelled_rows",
        /// The tree gives one answer for every row.
        SingleLeaf = "single_leaf",
    }
}
