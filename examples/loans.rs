//! Li Hang's loan table, by ID3. Columns and labels in any script become Rust names.

dtree::dtree!(file = "data/loans.csv", algo = "id3");

use loans::{信贷情况, 年龄, 有工作, 有房子};

fn main() {
    let applicant = loans::Features {
        年龄: 年龄::青年,
        有工作: 有工作::是,
        有房子: 有房子::否,
        信贷情况: 信贷情况::一般,
    };
    for step in loans::explain(&applicant) {
        println!("{step}");
    }
    println!("类别 = {}", loans::predict(&applicant));
}
