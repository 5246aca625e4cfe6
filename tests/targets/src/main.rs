//! Counts the rows on which this target's answers differ from the host's. `.ci/targets` runs it.
#![no_std]
#![no_main]

include!(concat!(env!("OUT_DIR"), "/class_branches.rs"));
include!(concat!(env!("OUT_DIR"), "/class_table.rs"));
include!(concat!(env!("OUT_DIR"), "/amount_branches.rs"));
include!(concat!(env!("OUT_DIR"), "/amount_table.rs"));

include!(concat!(env!("OUT_DIR"), "/class_forest.rs"));
include!(concat!(env!("OUT_DIR"), "/class_boost.rs"));
include!(concat!(env!("OUT_DIR"), "/amount_forest.rs"));
include!(concat!(env!("OUT_DIR"), "/amount_boost.rs"));
include!(concat!(env!("OUT_DIR"), "/class_budget.rs"));
include!(concat!(env!("OUT_DIR"), "/amount_budget.rs"));

mod digest;

type Row = (i16, f32, f64, Option<f32>, u64, bool, [u32; 3]);
static ROWS: &[Row] = include!(concat!(env!("OUT_DIR"), "/rows.rs"));

#[unsafe(no_mangle)]
#[inline(never)]
extern "C" fn differences() -> usize {
    let differs = |&&(a, b, c, d, e, f, expected): &&Row| {
        macro_rules! call {
            ($module:ident::$function:ident) => {
                $module::$function(&$module::Features { a, b, c, d, e, f })
            };
        }
        macro_rules! digest {
            ($($classes:ident),*; $($amounts:ident),*) => {{
                let digest = 0;
                $(let digest = digest::add(digest, call!($classes::predict) as u32, &call!($classes::predict_proba));)*
                $(let digest = digest::add(digest, call!($amounts::predict).to_bits(), &[]);)*
                digest
            }};
        }
        // Only ensembles may link floating-point routines, so they get an image of their own. The
        // class of one with a budget needs none.
        if cfg!(feature = "ensembles") {
            return digest!(class_forest, class_boost, class_budget; amount_forest, amount_boost, amount_budget)
                != expected[1];
        }
        [digest!(class_branches; amount_branches), digest!(class_table; amount_table)]
            != [expected[0]; 2]
            || call!(class_budget::predict) as u32 != expected[2]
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
