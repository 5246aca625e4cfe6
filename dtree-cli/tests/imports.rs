//! An import gives its library's answers, or says what the file cannot show. The files are made up.

mod support;

use serde_json::json;
use support::{Folder, assert_says};

/// The answers for some rows, on one line.
fn answers(folder: &Folder, line: &str, rows: &str) -> String {
    folder.table("rows.csv", rows);
    Vec::from_iter(folder.run(&format!("predict {line} rows.csv")).lines().skip(1)).join(" ")
}

/// A stump of LightGBM on `shop` and `size`, which gives 10 if the code of `shop` is 1, and else 0.
fn lightgbm(summaries: &str, names: &str) -> String {
    format!(
        "tree\nnum_tree_per_iteration=1\nmax_feature_idx=1\nobjective=regression\n\
         feature_names=shop size\nfeature_infos={summaries}\n\n\
         Tree=0\nsplit_feature=0\nthreshold=0\ndecision_type=1\nleft_child=-1\nright_child=-2\n\
         leaf_value=10 0\ncat_boundaries=0 1\ncat_threshold=2\n\nend of trees\n\n\
         parameters:\n[categorical_feature: 0]\nend of parameters\n\npandas_categorical:{names}\n"
    )
}

#[test]
fn lightgbms_names_go_to_a_column_only_where_the_file_shows_which() {
    let folder = Folder::new();
    let import = |summaries| {
        folder.write("m.txt", lightgbm(summaries, r#"[["s", "m", "l"]]"#));
        folder.try_run("import m.txt")
    };
    assert_eq!(import("-1:0:1:2 [0:7]").2, "");
    // The codes of `shop` go past the list, so it can only be an ordered category's.
    assert_says(import("-1:1:2:3 [0:2]").1, "size     Option<category>");
    assert_says(import("-1:1:2:3 [0:7]").2, "error: m.txt has category names that it does not tie");
    assert_says(
        import("-1:1:2 [0:2]").2,
        "error: m.txt has a list of category names that may belong",
    );
    assert_says(import("-1:0:1:2 [0:2]").2, "warning: the file has a list of category names");
    assert_eq!(folder.messages("import m.txt --types shop=category"), "");
    assert_eq!(answers(&folder, "m.txt --types shop=category", "shop / m / s"), "10.0 0.0");
}

#[test]
fn truth_values_are_labels_in_any_case() {
    let folder = Folder::new();
    folder.write("m.txt", lightgbm("-1:0:1 [0:7]", "[[false, true]]"));
    assert_eq!(
        answers(&folder, "m.txt", "shop / true / TRUE / False / false"),
        "10.0 10.0 0.0 0.0"
    );
}

#[test]
fn a_fraction_among_codes_is_cut() {
    let folder = Folder::new();
    folder.write("m.txt", lightgbm("-1:0:1 [0:7]", "null"));
    assert_eq!(answers(&folder, "m.txt", "shop / 0.5 / 1.9 / 2"), "0.0 10.0 0.0");
    folder.table("rows.csv", "shop / -0.5");
    assert_says(folder.refusal("predict m.txt rows.csv", 1), "does not fit");
}

/// A stump of XGBoost on `x`. It gives 1 below 2, or as a category for any code but 1; and else 5,
/// which a missing value gets too.
fn xgboost(is_category: bool) -> String {
    let sets = Vec::from_iter(is_category.then_some(0));
    let ones = Vec::from_iter(is_category.then_some(1));
    let tree = json!({
        "left_children": [1, -1, -1], "right_children": [2, -1, -1], "split_indices": [0, 0, 0],
        "split_conditions": [2.0, 1.0, 5.0], "default_left": [0, 0, 0],
        "categories_nodes": sets, "categories_segments": sets, "categories_sizes": ones, "categories": ones,
    });
    let learner = json!({
        "feature_names": ["x"], "feature_types": [if is_category { "c" } else { "float" }],
        "gradient_booster": {"name": "gbtree", "model": {"trees": [tree], "tree_info": [0]}},
        "learner_model_param": {"num_feature": "1", "base_score": "0"},
        "objective": {"name": "reg:squarederror"},
    });
    json!({"learner": learner, "version": [2, 1, 0]}).to_string()
}

#[test]
fn xgboosts_codes_without_names_are_a_warning() {
    let folder = Folder::new();
    folder.write("m.json", xgboost(true));
    for line in ["import m.json", "show m.json --format c"] {
        assert_says(folder.messages(line), "warning: the file has no names for the category `x`");
    }
    assert_eq!(folder.messages("import m.json --types x=Option<i32> --missing="), "");
}

#[test]
fn missing_beside_an_import_goes_into_its_trees() {
    let folder = Folder::new();
    folder.write("m.json", xgboost(false));
    assert_says(folder.messages("import m.json"), "add `--missing 0`");
    let rows = "x / -1000 / -999 / 0 / 1 / 2 / NaN";
    assert_eq!(answers(&folder, "m.json", rows), "1.0 1.0 1.0 1.0 5.0 5.0");
    assert_eq!(folder.messages("import m.json --missing 0,-999 --out own.json"), "");
    for line in ["own.json", "m.json --missing 0,-999"] {
        assert_eq!(answers(&folder, line, rows), "1.0 5.0 5.0 1.0 5.0 5.0");
    }
    assert_says(folder.refusal("import m.json --missing NA", 1), "takes finite numbers");
    assert_says(folder.refusal("show own.json --missing 0", 1), "is dtree's own");
}

/// As much of Protocol Buffers as a small ONNX file needs.
#[derive(Clone, Default)]
struct Proto(Vec<u8>);

impl Proto {
    fn varint(mut self, mut number: u64) -> Self {
        while number >= 0x80 {
            self.0.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.0.push(number as u8);
        self
    }

    fn number(self, tag: u64, number: u64) -> Self {
        self.varint(tag << 3).varint(number)
    }

    fn bytes(self, tag: u64, bytes: impl AsRef<[u8]>) -> Self {
        let mut message = self.varint(tag << 3 | 2).varint(bytes.as_ref().len() as u64);
        message.0.extend(bytes.as_ref());
        message
    }
}

impl AsRef<[u8]> for Proto {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

const FLOAT: u64 = 1;
const UINT8: u64 = 2;
const BOOL: u64 = 9;
const HALF: u64 = 10;
const DOUBLE: u64 = 11;

fn named(name: &str) -> Proto {
    Proto::default().bytes(1, name)
}

fn ints(name: &str, values: &[u64]) -> Proto {
    values.iter().fold(named(name), |attribute, &value| attribute.number(8, value))
}

fn floats(name: &str, values: &[f32]) -> Proto {
    named(name).bytes(7, Vec::from_iter(values.iter().flat_map(|value| value.to_le_bytes())))
}

fn tensor(name: &str, element: u64, raw: Vec<u8>) -> Proto {
    named(name).bytes(5, Proto::default().number(2, element).bytes(9, raw))
}

fn doubles(name: &str, values: &[f64]) -> Proto {
    tensor(name, DOUBLE, values.iter().flat_map(|value| value.to_le_bytes()).collect())
}

fn operator(kind: &str, input: &str, outputs: &[&str], attributes: &[Proto]) -> Proto {
    let node = outputs.iter().fold(named(input), |node, output| node.bytes(2, output));
    attributes.iter().fold(node.bytes(4, kind), |node, attribute| node.bytes(5, attribute))
}

fn onnx(element: u64, operators: &[Proto]) -> Proto {
    let ty = Proto::default().bytes(1, Proto::default().number(1, element).bytes(2, []));
    let graph = operators.iter().fold(Proto::default(), |graph, node| graph.bytes(1, node));
    let graph = graph.bytes(11, named("X").bytes(2, ty));
    Proto::default().number(1, 8).bytes(2, "skl2onnx").bytes(7, graph).bytes(8, named("ai.onnx.ml"))
}

/// A classifier that tests `x0 <= 0.5`. Each vote has its leaf, 1 or 2, and its class.
fn stump(classes: u64, votes: &[(u64, u64)], more: &[Proto]) -> Proto {
    let modes = ["BRANCH_LEQ", "LEAF", "LEAF"];
    let (leaves, voted): (Vec<_>, Vec<_>) = votes.iter().copied().unzip();
    let attributes = [
        ints("nodes_treeids", &[0; 3]),
        ints("nodes_nodeids", &[0, 1, 2]),
        ints("nodes_featureids", &[0; 3]),
        ints("nodes_truenodeids", &[1, 0, 0]),
        ints("nodes_falsenodeids", &[2, 0, 0]),
        floats("nodes_values", &[0.5, 0.0, 0.0]),
        modes.iter().fold(named("nodes_modes"), |attribute, mode| attribute.bytes(9, mode)),
        ints("classlabels_int64s", &Vec::from_iter(0..classes)),
        ints("class_treeids", &vec![0; votes.len()]),
        ints("class_nodeids", &leaves),
        ints("class_ids", &voted),
    ];
    operator("TreeEnsembleClassifier", "X", &["label", "scores"], &[&attributes, more].concat())
}

#[test]
fn onnx_corners_give_its_runtimes_answers_or_are_refused_by_name() {
    let folder = Folder::new();
    let weights = |values: &[f32]| [floats("class_weights", values)];
    let binary = || stump(2, &[(1, 0), (2, 0)], &weights(&[0.25, 0.75]));
    let cast = |input, to| operator("Cast", input, &["cast"], &[named("to").number(3, to)]);
    let all_votes = [(1, 0), (1, 1), (1, 2), (2, 0), (2, 1), (2, 2)];
    let close = doubles("class_weights_as_tensor", &[0.3, 0.300_000_000_1, 0.1, 0.0, 0.0, 1.0]);
    let refused = [
        (FLOAT, vec![stump(3, &[(1, 1), (2, 2)], &weights(&[0.0, 0.5]))], "classes without a vote"),
        (DOUBLE, vec![stump(3, &all_votes, &[close])], "64-bit weights"),
        (FLOAT, vec![stump(2, &[(1, 0), (1, 0), (2, 0)], &weights(&[0.0, 0.5, 1.0]))], "two votes"),
        (FLOAT, vec![binary(), cast("scores", HALF)], "changes its output"),
        (
            FLOAT,
            vec![stump(3, &all_votes, &weights(&[0.25; 6])), cast("label", BOOL)],
            "changes its output",
        ),
        (
            FLOAT,
            vec![stump(3, &all_votes, &weights(&[5.0, 3.0, 2.0, 2.0, 3.0, 5.0]))],
            "raw scores",
        ),
    ];
    for (element, operators, cause) in refused {
        folder.write("m.onnx", onnx(element, &operators));
        assert_says(folder.refusal("import m.onnx", 1), cause);
    }
    assert_eq!(answers(&folder, "m.onnx --allow raw_scores --raw", "x0 / 0 / 1"), "5,3,2 2,3,5");

    folder.write("m.onnx", onnx(FLOAT, &[binary(), cast("label", BOOL)]));
    assert_eq!(answers(&folder, "m.onnx --proba", "x0 / 0 / 1"), "false,0.75,0.25 true,0.25,0.75");
    assert_says(folder.messages("import m.onnx"), "the link of a Poisson or gamma loss");
}

#[test]
fn an_average_whose_zero_is_left_out_is_no_sum() {
    let folder = Folder::new();
    let attributes = [
        named("aggregate_function"),
        ints("tree_roots", &[0, 1]),
        ints("nodes_featureids", &[0, 0]),
        tensor("nodes_modes", UINT8, vec![0, 0]),
        doubles("nodes_splits", &[0.5, 0.5]),
        ints("nodes_truenodeids", &[0, 2]),
        ints("nodes_falsenodeids", &[1, 3]),
        ints("nodes_trueleafs", &[1, 1]),
        ints("nodes_falseleafs", &[1, 1]),
        doubles("leaf_weights", &[1.0, 2.0, 3.0, 4.0]),
    ];
    folder.write("m.onnx", onnx(DOUBLE, &[operator("TreeEnsemble", "X", &["Y"], &attributes)]));
    assert_eq!(answers(&folder, "m.onnx", "x0 / 0 / 1"), "2.0 3.0");
}

#[test]
fn two_mirrored_scores_in_onnx_are_one() {
    let folder = Folder::new();
    let more = [
        floats("class_weights", &[2.0, -2.0, -1.0, 1.0]),
        named("post_transform").bytes(4, "LOGISTIC"),
    ];
    folder.write("m.onnx", onnx(FLOAT, &[stump(2, &[(1, 0), (1, 1), (2, 0), (2, 1)], &more)]));
    assert_eq!(answers(&folder, "m.onnx", "x0 / 0 / 1"), "0 1");
    assert_eq!(answers(&folder, "m.onnx --raw", "x0 / 0 / 1"), "-2 1");
}

#[test]
fn xgboosts_bare_numbers_and_backslashes_are_read() {
    let folder = Folder::new();
    folder.write(
        "m.json",
        xgboost(true).replace("[2.0,", "[NaN,").replace(r#"["x"]"#, r#"["a\units"]"#),
    );
    assert_eq!(answers(&folder, "m.json", r"a\units / 0 / 1"), "1.0 5.0");
    for (threshold, expected) in [("[-Infinity,", "5.0 5.0"), ("[Infinity,", "1.0 5.0")] {
        folder.write("m.json", xgboost(false).replace("[2.0,", threshold));
        assert_eq!(answers(&folder, "m.json", "x / 3e38 / NaN"), expected);
    }
}

#[test]
fn xgboost_before_2_stops_at_its_best_iteration() {
    let folder = Folder::new();
    let mut model: serde_json::Value = serde_json::from_str(&xgboost(false)).unwrap();
    model["learner"]["attributes"] = json!({"best_iteration": "1"});
    let trees = &mut model["learner"]["gradient_booster"]["model"];
    *trees = json!({
        "trees": vec![trees["trees"][0].clone(); 3],
        "tree_info": [0, 0, 0],
        "gbtree_model_param": {"num_parallel_tree": "1"},
    });
    folder.write("m.json", model.to_string());
    assert_eq!(answers(&folder, "m.json", "x / 0 / 2"), "2.0 10.0");
}

#[test]
fn lightgbms_ordered_large_and_old_categories_import() {
    let folder = Folder::new();
    let ordered = lightgbm("[0:2] [0.5:7]", r#"[["low", "mid", "high"]]"#)
        .replace("threshold=0\ndecision_type=1", "threshold=1.5\ndecision_type=0")
        .replace("[categorical_feature: 0]", "[categorical_feature: ]");
    folder.write("m.txt", &ordered);
    assert_eq!(answers(&folder, "m.txt", "shop / low / mid / high"), "10.0 10.0 0.0");
    folder.write("m.txt", ordered.replace("[0.5:7]", "[0:1]"));
    assert_says(folder.refusal("import m.txt", 1), "does not tie");

    let names = json!([Vec::from_iter((0..5000).map(|code| format!("k{code}")))]);
    folder.write("m.txt", lightgbm("-1:0:1 [0.5:7]", &names.to_string()));
    assert_eq!(answers(&folder, "m.txt", "shop / k0 / k1 / k4999"), "0.0 10.0 0.0");

    let whole = lightgbm("-1:0:1 [0:7]", "null");
    let (trees, _) = whole.split_once("end of trees").unwrap();
    folder.write("m.txt", format!("{trees}feature importances:\n\npandas_categorical:null\n"));
    assert_eq!(answers(&folder, "m.txt", "shop / 0 / 1"), "0.0 10.0");
}

#[test]
fn catboosts_features_keep_their_places_when_some_are_dropped() {
    let folder = Folder::new();
    let model = json!({
        "features_info": {"float_features": [{"feature_index": 1}, {"feature_index": 2}]},
        "model_info": {"loss_function": r#"{"type": "RMSE"}"#},
        "oblivious_trees": [{"splits": [{"border": 0.5, "float_feature_index": 1}], "leaf_values": [1, 5]}],
    });
    folder.write("m.json", model.to_string());
    assert_eq!(answers(&folder, "m.json", "x0,x1,x2 / 1,0,1 / 0,1,0"), "1.0 5.0");
}
