//! Nothing in a generated module allocates.
#![expect(unsafe_code, reason = "an allocator is an unsafe trait")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hint::black_box;
use std::io::Write;

dtree::dtree!(file = "data/segment.csv", algo = "c45", types = f32, vis = pub(crate));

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
    let rows = black_box([segment::Features::from([1.0; 19]); 200]);
    let (mut answers, mut buffer) = ([segment::CLASSES[0]; 200], [0; 1000]);
    let mut text = &mut buffer[..];
    let before = ALLOCATIONS.get();
    black_box((segment::predict(&rows[0]), segment::predict_proba(&rows[0])));
    segment::predict_batch(&rows, &mut answers);
    segment::explain(&rows[0]).for_each(|step| write!(text, "{step}").unwrap());
    assert_eq!(ALLOCATIONS.get(), before);
    assert!(text.len() < 1000);
    black_box(Box::new(1));
    assert_eq!(ALLOCATIONS.get(), before + 1);
}
