//! A `no_std` library around a tree. `examples/firmware` is a whole program for a microcontroller.
#![no_std]

dtree::dtree!(file = "../../data/weather_numeric.csv", name = weather, algo = "c45", types = u8);

pub use weather::Outlook;

/// Whether to play, which can be decided at compile time too.
///
/// ```
/// use no_std_example::{Outlook, is_playable};
///
/// const { assert!(is_playable(Outlook::Sunny, 70, 65, false)) };
/// ```
pub const fn is_playable(outlook: Outlook, temperature: u8, humidity: u8, windy: bool) -> bool {
    let day = weather::Features { outlook, temperature, humidity, windy };
    matches!(weather::predict(&day), weather::Play::Yes)
}
