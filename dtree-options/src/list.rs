/// Calls a macro with every option's description, name and type, by part and then by group.
///
/// An entry here gives the option to the macro, the builder, the command and the library.
#[doc(hidden)]
#[macro_export]
macro_rules! for_each_option {
    ($then:ident) => {
        $then! {
            /// How a file becomes a table.
            reading: Reading {
                Format {
                    /// Whether the first row names the columns, or a list of names for a file without such a row.
                    header: Header,
                    /// Lines to pass over at the top of the file, such as a logger's banner. Default: a title, if there is one.
                    skip: usize,
                    /// Leave out rows that have too few or too many cells, instead of failing.
                    skip_ragged: bool,
                    /// The character between cells. A space stands for any run of spaces. Default: detected.
                    delimiter: char,
                    /// The decimal mark, "." or ",". The other one may then group thousands. Default: detected.
                    decimal: char,
                    /// Cells that mean "missing" besides the empty one. In text columns they replace the usual spellings. For another library's model: the numbers that it was trained to take as missing.
                    missing: Vec<String>,
                    /// The text encoding, such as "gbk" or "windows-1252". Default: UTF-8, or what a byte-order mark says.
                    encoding: &'static Encoding,
                }
                Data {
                    /// The data: delimited text, JSON, ARFF or Parquet, perhaps gzipped; or a list of such files.
                    file: Vec<PathBuf>,
                    /// The column to predict. Default: the last.
                    target: String,
                    /// The only columns to learn from; or names for the inputs of another library's model, in order.
                    features: Vec<String>,
                    /// Columns not to learn from.
                    ignore: Vec<String>,
                    /// A type for every numeric feature, or types by column: i8 to u64, f32, f64, bool, category, or an Option of one.
                    types: Types,
                    /// Make every field an Option, whether or not its column has gaps.
                    optional: bool,
                    /// A saved model whose fields, types, labels and classes to keep, so that its callers still compile.
                    schema: PathBuf,
                    /// New field names, by column.
                    rename: Vec<(String, String)>,
                    /// The column of row weights. Weight k counts as k copies of the row.
                    weight: String,
                    /// "balanced", or a weight by label.
                    class_weight: ClassWeight,
                    /// A column whose rows stay together in every fold and hold-out; or "@file" for each file's rows, or "@row" to keep each weighted row whole.
                    group: String,
                    /// A column of times or numbers. Every fold then trains on the past and scores the future.
                    order_by: String,
                }
            }
            /// How a table becomes a model.
            training: Training {
                Growth {
                    /// "cart", "c45", "id3", "auto" to choose among such trees, "forest" or "boost". Default: CART, by entropy unless pruning is named.
                    algo: Algo,
                    /// "classification" or "regression". Default: what the target's values imply.
                    task: Task,
                    /// What a split should improve: "gini", "entropy", "gain_ratio" or "squared_error".
                    criterion: Criterion,
                    /// How a text column splits: "subset", "multiway" or "one_vs_rest".
                    split: SplitShape,
                    /// Make no split whose gain (or gain ratio) is below this.
                    epsilon: f64,
                    /// Split no node whose impurity is below this.
                    min_impurity: f64,
                    /// Split no node with fewer rows than this.
                    min_split: usize,
                    /// The fewest rows in a leaf. Default: 1, and 2 for c45.
                    min_leaf: usize,
                    /// The most tests on any path.
                    max_depth: usize,
                    /// The most leaves. The best splits are made first.
                    max_leaves: usize,
                    /// Features with which the score may only rise or fall: "increasing" or "decreasing", by column.
                    monotone: Vec<(String, Direction)>,
                }
                Pruning {
                    /// The cost of a leaf per training row, "cv" to choose it by cross-validation (the default for cart), or "validation".
                    alpha: Alpha,
                    /// The cost of a leaf in total impurity: alpha times the number of rows.
                    leaf_cost: f64,
                    /// Prune by estimated error at this confidence, above 0 and up to 0.5. Default for c45: 0.25.
                    confidence: f64,
                    /// "none", or "reduced_error" to prune on held-out rows.
                    prune: Prune,
                    /// Folds in a cross-validation. Default: 10, of which a large table's choices use fewer.
                    folds: usize,
                    /// Take the smallest tree within one standard error of the best cross-validated one.
                    one_se: bool,
                    /// A file of held-out rows to score the tree on, and for reduced-error pruning.
                    validation: PathBuf,
                    /// Seeds the folds and the search. Default: 0.
                    seed: u64,
                }
                Search {
                    /// Search for the most accurate tree within max_leaves, max_depth or max_bytes.
                    optimize: bool,
                    /// How long that search works, as a multiple of the default, 1.
                    effort: f64,
                    /// The most bytes that the model's table may take. Implies the table layout.
                    max_bytes: usize,
                }
                Ensembles {
                    /// The trees of a forest, or the rounds of boosting, which may stop before. Default: 100, and up to 1000.
                    trees: usize,
                    /// How many features each node chooses among. Default: half, and for a forest of classes the square root.
                    max_features: usize,
                    /// The share of the rows that each tree is grown on. A forest's default draws as many as there are, with repeats.
                    subsample: f64,
                    /// The most ranges that a number is sorted into. Default: 1024 for a forest, and 32 to 255 for boosting.
                    bins: usize,
                    /// The share of each step that boosting takes. Default: 0.1.
                    learning_rate: f64,
                    /// How much boosting shrinks the values of small leaves. Default: 1.
                    l2: f64,
                    /// Whether boosting stops when held-out rows gain no more. Default: true.
                    early_stopping: bool,
                }
                Scores {
                    /// What pruning, auto, early stopping and a bare min_score go by: "accuracy", "balanced_accuracy", "f1", "auc", "log_loss", "r2", "rmse" or "mae".
                    metric: Metric,
                    /// Fail if the score on the validation file, or else on held-out rows, is lower: a number, or numbers by metric.
                    min_score: Bounds,
                    /// The same for a metric that is better when lower, such as "log_loss" or "rmse".
                    max_score: Bounds,
                    /// The class that auc, f1, recall, precision, threshold and monotone speak of. Default: true, 1, or the rarer of two.
                    positive: String,
                    /// Answer the positive class from this probability up, or from the one that reaches a recall or a precision.
                    threshold: Threshold,
                    /// How far each node's shares shrink toward its parent's, or "cv". Default: "cv", and 0 if algo names a textbook's.
                    smoothing: Smoothing,
                }
                Training {
                    /// Kinds of warning or note to accept without a word, such as "unlabelled_rows" or "skipped_lines".
                    allow: Vec<DiagnosticKind>,
                    /// Threads to train on. The tree does not depend on it. Default: every core.
                    threads: usize,
                }
            }
            /// How a model becomes code.
            output: Output {
                Import {
                    /// Names for the classes of another library's model, in its order. Default: the file's, or 0, 1 and so on.
                    classes: Vec<String>,
                }
                Output {
                    /// A model to compile, instead of a data file: dtree's own, XGBoost's, LightGBM's, CatBoost's or ONNX.
                    model: PathBuf,
                    /// The module's name. Default: the file's stem.
                    name: String,
                    /// The module's visibility. Default: pub.
                    vis: String,
                    /// Let Features and the enums serialise, by the data's column names and labels.
                    serde: bool,
                    /// "branches" for nested tests, "table" for a packed table, or "smallest" for whichever takes less flash. Default: branches, unless the tree is too large.
                    layout: Layout,
                }
            }
        }
    };
}
