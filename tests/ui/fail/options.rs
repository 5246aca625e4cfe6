dtree::dtree!(name = m1, file = "iris.csv", alhpa = 0.05);
dtree::dtree!(name = m2, file = "iris.csv", alpha = 0.05, alpha = 0.1);
dtree::dtree!(name = m3, file = "iris.csv", algo = "c4.5");
dtree::dtree!(name = m4, file = "iris.csv", alpha = -1);
dtree::dtree!(name = m5, file = "iris.csv", max_depth = 2.5);
dtree::dtree!(name = m6, file = "iris.csv", min_leaf = 0);
dtree::dtree!(name = m7, file = "iris.csv", confidence = 0.75);
dtree::dtree!(name = m8, file = "iris.csv", types = { petal_width: f16 });
dtree::dtree!(name = m9, file = "iris.csv", encoding = "latin-99");
dtree::dtree!(name = m10, file = "iris.csv", vis = public);
dtree::dtree!(name = m11, file = "iris.csv", min_score = 90);
dtree::dtree!(name = m12, algo = "c45");

fn main() {}
