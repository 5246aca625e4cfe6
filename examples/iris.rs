//! Classifies a flower, and says why.

dtree::dtree!(file = "data/iris.csv", algo = "c45", alpha = 0.05);

fn main() {
    let flower =
        iris::Features { sepal_length: 6.1, sepal_width: 2.8, petal_length: 4.7, petal_width: 1.2 };
    println!("{}, because", iris::predict(&flower));
    for step in iris::explain(&flower) {
        println!("  {step}");
    }
    for (species, share) in iris::Species::ALL.iter().zip(iris::predict_proba(&flower)) {
        println!("{species:>10} {share:.2}");
    }
}
