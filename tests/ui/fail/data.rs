dtree::dtree!(name = m1, file = "typo.csv");
dtree::dtree!(name = m3, file = "diabetes.csv");
dtree::dtree!(name = m4, file = "iris.csv", task = "regression");
dtree::dtree!(name = m5, file = "iris.csv", ignore = ["petal"]);
dtree::dtree!(name = m6, file = "iris.csv", ignore = [species]);
dtree::dtree!(name = m7, file = "iris.csv", types = i16);
dtree::dtree!(name = m8, file = "iris.csv", class_weight = { setosaa: 2 });
dtree::dtree!(name = m9, file = "iris.csv", validation = "wine.csv");
dtree::dtree!(name = m10, file = "iris.csv", min_score = 0.99);
dtree::dtree!(name = m11, model = "iris.csv");

fn main() {}
