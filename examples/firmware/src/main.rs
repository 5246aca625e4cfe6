//! Classifies a space shuttle's radiator readings on a Cortex-M0, in integers and 256 bytes of table.
#![no_std]
#![no_main]

use cortex_m as _;
use cortex_m_semihosting::{debug, hprintln};
use panic_halt as _;
use shuttle::Class;

dtree::dtree!(
    file = "../../data/shuttle_sample.csv",
    name = shuttle,
    types = i16,
    max_bytes = 256,
    min_score = 0.99,
);

/// Readings that training did not see, with their recorded classes. A real board reads its sensors.
const READINGS: [([i16; 9], Class); 6] = [
    ([55, 0, 92, 0, 0, 26, 36, 92, 56], Class::High),
    ([56, 0, 81, 0, -4, 11, 25, 86, 62], Class::High),
    ([53, 0, 82, 0, 52, -5, 29, 30, 2], Class::RadFlow),
    ([37, 0, 76, 0, 28, 18, 40, 48, 8], Class::RadFlow),
    ([85, 0, 88, -4, 6, 1, 3, 83, 80], Class::Bypass),
    ([37, -38, 106, -104, 30, -17, 69, 75, 6], Class::FpvOpen),
];

#[cortex_m_rt::entry]
fn main() -> ! {
    hprintln!("{} bytes, at most {} tests", shuttle::INFO.table_bytes, shuttle::INFO.depth);
    let mut status = debug::EXIT_SUCCESS;
    for (reading, recorded) in READINGS {
        let class = shuttle::predict(&reading.into());
        hprintln!("{:?} is {}", reading, class);
        if class != recorded {
            status = debug::EXIT_FAILURE;
        }
    }
    loop {
        debug::exit(status);
    }
}
