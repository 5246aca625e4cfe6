#![deny(warnings)]

use dtree::{Category, Classifier, Predictor};

dtree::dtree!(file = "iris.csv");
dtree::dtree! {
    file = r"penguins.csv",
    name = birds,
    vis = pub(crate),
    algo = c45,
    delimiter = ',',
    ignore = ["sex"],
    rename = { body_mass_g: mass },
    types = { mass: Option<u16>, "bill_depth_mm": f64 },
    class_weight = { "Chinstrap": 2.5 },
    max_leaves = 1_000usize,
    min_score = 0.9,
}
dtree::dtree!(model = "saved.json", layout = "table");
dtree::dtree!(file = "unlabelled.csv", allow = ["unlabelled_rows"], types = i16);

macro_rules! forwarded {
    ($name:ident, $file:expr, $depth:literal, $ty:ty, $vis:vis) => {
        dtree::dtree!(name = $name, file = $file, max_depth = $depth, smoothing = 0, types = $ty, vis = $vis);
    };
}
forwarded!(shallow, "iris.csv", 1, f64, pub(crate));

const AT_COMPILE_TIME: iris::Species = iris::predict(&iris::Features {
    sepal_length: 5.1,
    sepal_width: 3.5,
    petal_length: 1.4,
    petal_width: 0.2,
});

fn likeliest<M: Classifier<Output: Category>>(model: M, row: &M::Features) -> (&'static str, f32) {
    let shares = model.predict_proba(row);
    (model.predict(row).label(), shares.as_ref().iter().copied().fold(0.0, f32::max))
}

fn main() {
    assert_eq!("setosa".parse(), Ok(AT_COMPILE_TIME));
    assert_eq!(likeliest(shallow::Model, &[5.1, 3.5, 1.4, 0.2].into()), ("setosa", 1.0));
    assert_eq!(birds::Model.info().scored_on, dtree::ScoredOn::CrossValidation);
    assert_eq!(saved::INFO.leaves, 8);
    assert_eq!(unlabelled::predict(&[3_i16].into()), unlabelled::Y::B);
}
