//! Enums that options and saved models spell as words.

use dtree_runtime::ensemble::Link;
use dtree_runtime::{Metric, ScoredOn};

/// An enum with a word for each variant.
pub trait Word: Copy + PartialEq + 'static {
    /// Every variant with its word.
    const WORDS: &'static [(Self, &'static str)];

    /// The variant's word.
    fn word(self) -> &'static str {
        Self::WORDS.iter().find(|entry| entry.0 == self).map_or("", |entry| entry.1)
    }

    /// The variant that has this word.
    fn from_word(word: &str) -> Option<Self> {
        Self::WORDS.iter().find(|entry| entry.1 == word).map(|entry| entry.0)
    }
}

/// Declares enums that implement [`Word`], and that convert into an option's value.
#[macro_export]
macro_rules! words {
    ($($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident = $word:literal,)* })*) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name {$($(#[$doc])* $variant,)*}

        impl $name {
            /// The word that options use for it.
            pub fn word(self) -> &'static str {
                $crate::word::Word::word(self)
            }
        }

        impl $crate::word::Word for $name {
            const WORDS: &'static [(Self, &'static str)] = &[$((Self::$variant, $word)),*];
        }

        impl From<$name> for $crate::report::Value {
            fn from(choice: $name) -> Self {
                choice.word().into()
            }
        }
    )*};
}

impl Word for ScoredOn {
    const WORDS: &'static [(Self, &'static str)] = &[
        (Self::Training, "training"),
        (Self::CrossValidation, "cross_validation"),
        (Self::Validation, "validation"),
        (Self::Pruning, "pruning"),
        (Self::OutOfBag, "out_of_bag"),
        (Self::EarlyStopping, "early_stopping"),
        (Self::Sizing, "sizing"),
        (Self::Thresholding, "thresholding"),
        (Self::Nothing, "nothing"),
    ];
}

impl Word for Metric {
    const WORDS: &'static [(Self, &'static str)] = &[
        (Self::Accuracy, "accuracy"),
        (Self::BalancedAccuracy, "balanced_accuracy"),
        (Self::F1, "f1"),
        (Self::Precision, "precision"),
        (Self::Recall, "recall"),
        (Self::Auc, "auc"),
        (Self::AveragePrecision, "average_precision"),
        (Self::LogLoss, "log_loss"),
        (Self::Brier, "brier"),
        (Self::RSquared, "r2"),
        (Self::Rmse, "rmse"),
        (Self::Mae, "mae"),
    ];
}

impl From<Metric> for crate::report::Value {
    fn from(metric: Metric) -> Self {
        metric.word().into()
    }
}

impl Word for Link {
    const WORDS: &'static [(Self, &'static str)] = &[
        (Self::Identity, "identity"),
        (Self::Logistic, "logistic"),
        (Self::Softmax, "softmax"),
        (Self::Exp, "exp"),
        (Self::Softplus, "softplus"),
        (Self::SignedSquare, "signed_square"),
        (Self::Step, "step"),
    ];
}
