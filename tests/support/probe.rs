// The fixed part of the program that `exactness.rs` builds. It answers for rows of text.

trait Cell: Sized {
    fn read(text: &str) -> Self;
}

impl<T: Cell> Cell for Option<T> {
    fn read(text: &str) -> Self {
        (!text.is_empty()).then(|| T::read(text))
    }
}

macro_rules! cells {
    ($($type:ty),*) => {$(
        impl Cell for $type {
            fn read(text: &str) -> Self {
                text.parse().unwrap()
            }
        }
    )*};
}
cells!(bool, i8, i16, i32, i64, u8, u16, u32, u64, f32, f64);

macro_rules! probe {
    ($module:ident { $($field:ident),* }, $answer:literal, |$row:ident| $shares:expr) => {{
        let text = std::fs::read_to_string(concat!(stringify!($module), ".rows")).unwrap();
        let read = |line: &str| {
            let mut cells = line.split('\t');
            $module::Features { $($field: Cell::read(cells.next().unwrap())),* }
        };
        let rows: Vec<_> = text.lines().map(read).collect();
        let mut batch = vec![$module::predict(&rows[0]); rows.len()];
        $module::predict_batch(&rows, &mut batch);
        let answer = |($row, in_batch)| {
            let answer = $module::predict($row);
            assert_eq!(answer, in_batch, "{}: {:?}", stringify!($module), $row);
            let steps: Vec<_> = $module::explain($row).map(|step| step.to_string()).collect();
            format!(concat!($answer, " {:?} {}\n"), answer, $shares, steps.join("; "))
        };
        let answers: String = rows.iter().zip(batch).map(answer).collect();
        std::fs::write(concat!(stringify!($module), ".answers"), answers).unwrap();
    }};
}
