//! Options that take one of a few words.

dtree_model::words! {
    /// A preset of criterion, split shape and pruning.
    Algo {
        /// Information gain, a branch per category, no pruning.
        Id3 = "id3",
        /// Gain ratio with Quinlan's safeguards, a branch per category, error-based pruning.
        C45 = "c45",
        /// Two-way splits, pruned by cost-complexity.
        Cart = "cart",
        /// Whichever recipe for one tree cross-validates best.
        Auto = "auto",
        /// The mean of many trees, each grown on a sample of the rows.
        Forest = "forest",
        /// The sum of many small trees, each fitted to what the others get wrong.
        Boost = "boost",
    }
    /// How a score must move as a feature rises.
    Direction {
        /// It never falls.
        Increasing = "increasing",
        /// It never rises.
        Decreasing = "decreasing",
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

}
