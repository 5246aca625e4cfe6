//! The library leaves a program's panic hook alone. This is a program of its own, as the hook is global.

use std::panic;

use dtree_learn::{Options, Table};

#[test]
fn reading_parquet_keeps_the_hook() {
    // A closure that holds something has an address of its own.
    let marker = Box::new(0_u8);
    let hook: Box<dyn Fn(&panic::PanicHookInfo) + Send + Sync> =
        Box::new(move |_| _ = marker.clone());
    let address = std::ptr::from_ref(&*hook).addr();
    panic::set_hook(hook);
    let table = Table::parse(include_bytes!("parquet/penguins.parquet"), &Options::new());
    let hook = panic::take_hook();
    assert!(table.is_ok());
    assert_eq!(std::ptr::from_ref(&*hook).addr(), address);
}
