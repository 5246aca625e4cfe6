//! Reads one of a struct's fields by its index. A `match` would cost some 6 bytes of flash for each.

/// The field with this index among the named ones, which all have one type; or else the first.
#[doc(hidden)]
#[macro_export]
macro_rules! field {
    ($row:expr, $index:expr, $Row:ty, $Field:ty, [$($name:ident),+ $(,)?] $(,)?) => {{
        const OFFSETS: &[usize] = &[$(::core::mem::offset_of!($Row, $name)),+];
        const _: fn(&$Row) = |row| {
            $(let _: (*const $Field, _) = (&raw const row.$name, &row.$name);)+
        };
        const SIZE: usize = ::core::mem::size_of::<$Field>();
        let (row, index): (&$Row, usize) = ($row, $index);
        let index = if index < OFFSETS.len() { index } else { 0 };
        let offset = match const { $crate::fields::are_adjacent(OFFSETS, SIZE) } {
            true => OFFSETS[0] + index * SIZE,
            false => OFFSETS[index],
        };
        // SAFETY: the offset is that of a named field. The closure above compiles only if each
        // has this type and is aligned, and the reference covers them all.
        unsafe { *::core::ptr::from_ref(row).byte_add(offset).cast::<$Field>() }
    }};
}

/// Whether each offset is `size` after the one before. Rust lays out like fields so, but does not
/// promise to.
pub const fn are_adjacent(offsets: &[usize], size: usize) -> bool {
    let mut index = 1;
    while index < offsets.len() && offsets[index] == offsets[index - 1] + size {
        index += 1;
    }
    index == offsets.len()
}

#[test]
#[expect(unsafe_code, reason = "here the macro is not another crate's")]
fn fields_are_found_whether_or_not_they_are_adjacent() {
    #[repr(C)]
    struct Row {
        a: i16,
        b: i16,
        between: u8,
        c: i16,
    }
    let row = &Row { a: 1, b: 2, between: 9, c: 3 };
    assert_eq!([0, 1, 2].map(|index| field!(row, index, Row, i16, [a, b])), [1, 2, 1]);
    assert_eq!([0, 1, 2].map(|index| field!(row, index, Row, i16, [a, b, c])), [1, 2, 3]);
}
