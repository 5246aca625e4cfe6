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

macro_rules! shares {
    ($module:ident, $rows:expr) => {{
        let mut batch = vec![$module::predict_proba(&$rows[0]); $rows.len()];
        $module::predict_proba_batch(&$rows, &mut batch);
        assert!($rows.iter().map($module::predict_proba).eq(batch.iter().copied()));
        batch
    }};
}

macro_rules! no_shares {
    ($module:ident, $rows:expr) => {
        vec![[0; 0]; $rows.len()]
    };
}

macro_rules! path {
    ($module:ident, $row:expr) => {
        $module::explain($row).map(|step| step.to_string()).collect::<Vec<_>>().join("; ")
    };
}

macro_rules! raw {
    ($module:ident, $row:expr) => {
        format!("{:?}", $module::predict_raw($row))
    };
}

macro_rules! probe {
    ($module:ident { $($field:ident),* }, $answer:literal, $shares:ident, $own:ident) => {{
        let text = std::fs::read_to_string(concat!(stringify!($module), ".rows")).unwrap();
        let read = |line: &str| {
            let mut cells = line.split('\t');
            $module::Features { $($field: Cell::read(cells.next().unwrap())),* }
        };
        let rows: Vec<_> = text.lines().map(read).collect();
        let mut batch = vec![$module::predict(&rows[0]); rows.len()];
        $module::predict_batch(&rows, &mut batch);
        let answer = |((row, in_batch), shares)| {
            let (answer, parts) = ($module::predict(row), $module::contributions(row));
            assert_eq!(answer, in_batch, "{}: {:?}", stringify!($module), row);
            let reasons = format!("{} {:?} {:?}", $own!($module, row), parts.base, parts.values);
            format!(concat!($answer, " {:?} {}\n"), answer, shares, reasons)
        };
        let shares = $shares!($module, rows);
        let answers: String = rows.iter().zip(batch).zip(shares).map(answer).collect();
        std::fs::write(concat!(stringify!($module), ".answers"), answers).unwrap();
    }};
}
