//! Counts the rows on which this target's answers differ from the host's. `.ci/targets` runs it.
#![no_std]
#![no_main]

include!(concat!(env!("OUT_DIR"), "/class_branches.rs"));
include!(concat!(env!("OUT_DIR"), "/class_table.rs"));
include!(concat!(env!("OUT_DIR"), "/amount_branches.rs"));
include!(concat!(env!("OUT_DIR"), "/amount_table.rs"));

type Row = (i16, f32, f64, Option<f32>, u64, bool, i32, f32);
static ROWS: &[Row] = include!(concat!(env!("OUT_DIR"), "/rows.rs"));

#[unsafe(no_mangle)]
#[inline(never)]
extern "C" fn differences() -> usize {
    let differs = |&&(a, b, c, d, e, f, class, amount): &&Row| {
        macro_rules! call {
            ($module:ident::$function:ident) => {
                $module::$function(&$module::Features { a, b, c, d, e, f })
            };
        }
        let shares = [call!(class_branches::predict_proba), call!(class_table::predict_proba)];
        call!(class_branches::predict) != class
            || call!(class_table::predict) != class
            || call!(amount_branches::predict).to_bits() != amount.to_bits()
            || call!(amount_table::predict).to_bits() != amount.to_bits()
            || shares[0].map(f32::to_bits) != shares[1].map(f32::to_bits)
    };
    core::hint::black_box(ROWS).iter().filter(differs).count()
}

#[cfg(target_arch = "arm")]
#[cortex_m_rt::entry]
fn main() -> ! {
    loop {
        cortex_m_semihosting::debug::exit(if differences() == 0 { Ok(()) } else { Err(()) });
    }
}

#[cfg(target_arch = "riscv32")]
#[unsafe(no_mangle)]
extern "C" fn _start() -> usize {
    differences()
}

#[panic_handler]
fn halt(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
