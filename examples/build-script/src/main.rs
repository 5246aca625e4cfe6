//! Trains in `build.rs`. A column with gaps is an `Option`, and a text column an enum.

include!(concat!(env!("OUT_DIR"), "/penguins.rs"));

fn main() {
    let bird = penguins::Features {
        island: penguins::Island::Biscoe,
        bill_length_mm: Some(47.5),
        bill_depth_mm: None,
        flipper_length_mm: Some(217),
        body_mass_g: None,
    };
    println!("{}", penguins::predict(&bird));
    println!("read the code in {}", concat!(env!("OUT_DIR"), "/penguins.rs"));
}
