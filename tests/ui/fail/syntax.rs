dtree::dtree!(name = m1, file = "iris.csv", 0.05);
dtree::dtree!(name = m2, file = "iris.csv", alpha);
dtree::dtree!(name = m3, file = "iris.csv" alpha = 0.05);
dtree::dtree!(name = m4, file = concat!("iris", ".csv"));
dtree::dtree!(name = m5, file = "iris.csv", alpha = 1.0 / 20.0);

fn main() {}
