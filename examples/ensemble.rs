//! From one tree to an ensemble: only `algo` changes, and the same code calls all three.

use dtree::Classifier;

dtree::dtree!(file = "data/penguins.csv", min_score = 0.9, name = tree);
dtree::dtree!(file = "data/penguins.csv", algo = "forest", name = forest);
dtree::dtree!(file = "data/penguins.csv", algo = "boost", name = boosted);

fn report<M: Classifier<Output: std::fmt::Display>>(name: &str, model: &M, penguin: &M::Features) {
    let (info, shares) = (model.info(), model.predict_proba(penguin));
    let certainty = shares.as_ref().iter().copied().fold(0.0, f32::max);
    println!("{name}: {} ({certainty:.2})", model.predict(penguin));
    println!(
        "  {} {:.3} on {}; {} bytes",
        info.metric, info.score, info.scored_on, info.table_bytes
    );
}

/// Each module has types of its own, under the same names.
macro_rules! penguin {
    ($module:ident) => {
        $module::Features {
            island: $module::Island::Dream,
            bill_length_mm: Some(43.0),
            bill_depth_mm: Some(17.5),
            flipper_length_mm: Some(190),
            body_mass_g: Some(3500),
            sex: Some($module::Sex::Female),
        }
    };
}

fn main() {
    report("one tree", &tree::Model, &penguin!(tree));
    report("a forest", &forest::Model, &penguin!(forest));
    report("boosting", &boosted::Model, &penguin!(boosted));
    for (feature, part) in boosted::contributions(&penguin!(boosted)).ranked().iter().take(3) {
        println!("  {part:+.2} from {feature}");
    }
}
