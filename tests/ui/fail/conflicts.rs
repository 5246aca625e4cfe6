dtree::dtree!(name = m1, file = "iris.csv", alpha = 0.05, confidence = 0.25);
dtree::dtree!(name = m2, file = "iris.csv", features = [petal_width], ignore = [sepal_width]);
dtree::dtree!(name = m3, file = "iris.csv", algo = "c45", criterion = "gini");
dtree::dtree!(name = m4, file = "iris.csv", algo = "c45", one_se = true);
dtree::dtree!(name = m5, file = "iris.csv", algo = "auto", alpha = 0.1);
dtree::dtree!(name = m6, file = "iris.csv", optimize = true);
dtree::dtree!(name = m7, file = "iris.csv", effort = 2);
dtree::dtree!(name = m8, file = "iris.csv", max_bytes = 100, layout = "branches");
dtree::dtree!(name = m9, model = "saved.json", max_depth = 3);
dtree::dtree!(name = m10, file = "iris.csv", task = "regression", algo = "id3");

fn main() {}
