//! Nothing in a generated module allocates.
#![expect(unsafe_code, reason = "an allocator is an unsafe trait")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hint::black_box;
use std::io::Write;

dtree::dtree!(file = "data/segment.csv", algo = "c45", types = f32, vis = pub(crate));

dtree::dtree!(file = "data/wine.csv", task = "classification", algo = "forest", trees = 9, types = f32, name = forest, vis = pub(crate));
dtree::dtree!(file = "data/wine.csv", task = "classification", algo = "boost", trees = 9, types = f32, name = boosted, vis = pub(crate));

/// The same calls compile whatever the `algo`.
macro_rules! call_everything {
    ($module:ident, $columns:literal) => {{
        let rows = black_box([$module::Features::from([1.0; $columns]); 200]);
        let (mut answers, mut shares) =
            ([$module::predict(&rows[0]); 200], [$module::predict_proba(&rows[0]); 200]);
        $module::predict_batch(&rows, &mut answers);
        $module::predict_proba_batch(&rows, &mut shares);
        black_box((answers, shares, $module::CLASSES, $module::contributions(&rows[0]).ranked()));
    }};
}

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: every call goes on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn predicting_and_explaining_do_not_allocate() {
    let mut buffer = [0; 1000];
    let (mut text, before) = (&mut buffer[..], ALLOCATIONS.get());
    call_everything!(segment, 19);
    call_everything!(forest, 13);
    call_everything!(boosted, 13);
    segment::explain(&[1.0; 19].into()).for_each(|step| write!(text, "{step}").unwrap());
    assert_eq!(ALLOCATIONS.get(), before);
    assert!(text.len() < 1000);
    black_box(Box::new(1));
    assert_eq!(ALLOCATIONS.get(), before + 1);
}
