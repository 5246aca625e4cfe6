//! A regression that fails the build if it cross-validates badly.

dtree::dtree!(
    file = "data/diabetes.csv",
    task = "regression",
    features = [age, bmi, bp, s5],
    min_score = 0.25
);

fn main() {
    let patient = diabetes::Features { age: 59, bmi: 32.1, bp: 101.0, s5: 4.86 };
    println!("expected progression: {:.0}", diabetes::predict(&patient));
    let info = diabetes::INFO;
    println!("{} leaves; {} {:.2} on {}", info.leaves, info.metric, info.score, info.scored_on);
}
