//! `INFO`, and the `Model` that generic code takes.

use dtree_learn::Model;

use super::names::Names;
use super::writer::{Writer, code};

pub(super) fn write(out: &mut Writer, names: &Names, model: &Model) {
    info(out, names, model);
    let output = names.type_of(names.target());
    code!(
        out,
        "/// This tree as a value, for code that is generic over the runtime's traits.
        #[derive(Clone, Copy, Debug, Default)]
        pub struct Model;

        impl rt::Predictor for Model {{
            type Features = Features;
            type Output = {output};

            #[inline]
            fn predict(&self, features: &Features) -> {output} {{
                predict(features)
            }}

            #[inline]
            fn predict_batch(&self, rows: &[Features], answers: &mut [{output}]) {{
                predict_batch(rows, answers);
            }}

            #[inline]
            fn explain(&self, features: &Features) -> rt::Explanation {{
                explain(features)
            }}

            #[inline]
            fn info(&self) -> rt::Info {{
                INFO
            }}
        }}
    "
    );
    let classes = model.schema().classes.len();
    if classes > 0 {
        code!(
            out,
            "impl rt::Classifier for Model {{
            type Shares = [f32; {classes}];

            #[inline]
            fn classes(&self) -> &'static [{output}] {{
                &CLASSES
            }}

            #[inline]
            fn predict_proba(&self, features: &Features) -> [f32; {classes}] {{
                predict_proba(features)
            }}
        }}"
        );
    }
}

fn info(out: &mut Writer, names: &Names, model: &Model) {
    let (tree, facts, score) = (model.tree(), model.facts(), model.facts().score);
    code!(
        out,
        "/// Facts about the tree and its training.\npub const INFO: rt::Info = rt::Info {{"
    );
    code!(out, "rows: {},\nleaves: {},\ndepth: {},", facts.rows, tree.leaves(), tree.depth());
    code!(
        out,
        "mean_tests: {:?},\ntable_bytes: {},",
        tree.mean_tests().min(tree.depth() as f64),
        model.table_bytes()
    );
    code!(out, "alpha: {:?},\nscore: {:?},", facts.alpha, score.value);
    code!(
        out,
        "metric: rt::Metric::{:?},\nscored_on: rt::ScoredOn::{:?},",
        score.metric,
        score.scored_on
    );
    let importances = model.importances();
    let used: std::collections::BTreeSet<_> =
        importances.iter().map(|(feature, _)| *feature).collect();
    out.list(
        "features_used: &[",
        used.into_iter().map(|feature| format!("{:?}", names.field(feature).name)),
        "],",
    );
    out.list(
        "importances: &[",
        importances
            .into_iter()
            .map(|(feature, share)| format!("({:?}, {share:?})", names.field(feature).name)),
        "],",
    );
    code!(out, "}};\n");
}
