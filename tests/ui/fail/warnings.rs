#![deny(warnings)]

dtree::dtree!(file = "unlabelled.csv");
dtree::dtree!(file = "iris.csv", alpha = 1);

fn main() {}
