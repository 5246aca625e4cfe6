// The fixed part of the prediction benchmark's program. `prediction.py` adds a module for each tree.

use std::hint::black_box;
use std::time::Instant;

fn category<C: dtree::Category>(index: f64) -> C {
    C::ALL[index as usize]
}

fn rows<F>(file: &str, width: usize, row: impl Fn(&[f64]) -> F) -> Vec<F> {
    let bytes = std::fs::read(file).unwrap();
    let values: Vec<_> = bytes.as_chunks().0.iter().map(|&bits| f64::from_le_bytes(bits)).collect();
    values.chunks(width).map(row).collect()
}

#[inline(never)]
fn each<F, O>(rows: &[F], answers: &mut [O], predict: impl Fn(&F) -> O) {
    for (row, answer) in rows.iter().zip(answers) {
        *answer = predict(row);
    }
}

/// Prints the least nanoseconds a row for each way. Ways take turns, so that they share any noise.
fn time(name: &str, rows: usize, ways: &mut [&mut dyn FnMut()]) {
    let mut least = vec![f64::INFINITY; ways.len()];
    let begun = Instant::now();
    for _ in (0..30).take_while(|&turn| turn < 2 || begun.elapsed().as_millis() < 400) {
        for (way, least) in ways.iter_mut().zip(&mut least) {
            let start = Instant::now();
            black_box(way)();
            *least = least.min(start.elapsed().as_secs_f64() * 1e9 / rows as f64);
        }
    }
    println!("{name} {}", least.iter().map(f64::to_string).collect::<Vec<_>>().join(" "));
}

macro_rules! measure {
    ($case:ident, $rows:expr, $number:expr) => {{
        let rows = $rows;
        let mut plain = vec![$case::plain(&rows[0]); rows.len()];
        let [mut single, mut batch] = [(); 2].map(|()| vec![$case::tree::predict(&rows[0]); rows.len()]);
        time(stringify!($case), rows.len(), &mut [
            &mut || each(&rows, &mut plain, $case::plain),
            &mut || each(&rows, &mut single, $case::tree::predict),
            &mut || $case::tree::predict_batch(&rows, &mut batch),
        ]);
        assert!(single == batch && single.into_iter().map($number).eq(plain));
    }};
}

macro_rules! measure_ensemble {
    ($case:ident, $rows:expr, $model:expr, $file:expr) => { if std::env::args().any(|case| case == stringify!($case)) {
        let (rows, model, mut parts) = ($rows, dtree_learn::Model::load($model).unwrap(), Vec::new());
        let file = dtree_learn::Source::File($file.as_ref());
        model.read_rows(file, &Default::default(), |part| Ok(parts.push(part.clone()))).unwrap();
        let [mut single, mut batch] = [(); 2].map(|()| vec![$case::tree::predict(&rows[0]); rows.len()]);
        time(stringify!($case), rows.len(), &mut [
            &mut || each(&rows, &mut single, $case::tree::predict),
            &mut || $case::tree::predict_batch(&rows, &mut batch),
            &mut || parts.iter().for_each(|part| drop(black_box(model.predict_batch(part)))),
        ]);
        assert!(single == batch);
    }};
}
