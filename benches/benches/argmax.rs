//! Argmax, top-k and log-sum-exp on real rows.

use std::path::PathBuf;

use argminmax::ArgMinMax;
use criterion::{Criterion, criterion_group, criterion_main};
use half::slice::HalfFloatSliceExt;
use half::{bf16, f16};
use inferkit::argmax::{Logits, argmax, simd_level};
use inferkit_benches::plain;
use inferkit_benches::rows::{self, Entry, LARGE, VOCAB};
use inferkit_benches::timing::{Comparison, thousands};

fn one_type<T: Entry>(criterion: &mut Criterion, rows: &[Vec<f32>], bytes: fn(&[T]) -> &[u8])
where
    Vec<T>: ArgMinMax,
{
    let rows: Vec<Vec<T>> = rows::convert(rows);
    for row in &rows {
        let want = plain::argmax(row);
        assert_eq!(argmax(row), Ok(want));
        assert!(row[row.argmax()] == row[want]);
    }
    let name = format!("argmax: {}, {}", T::NAME, thousands(rows[0].len()));
    let mut comparison = Comparison::new(criterion, &name, rows.len());
    comparison.warm("inferkit", |i| argmax(&rows[i]));
    comparison.warm("bare read", |i| plain::read(bytes(&rows[i])));
    comparison.warm("argminmax", |i| rows[i].argmax());
    comparison.warm("plain loop", |i| plain::argmax(&rows[i]));
}

fn every_type(criterion: &mut Criterion) {
    for rows in [rows::real(VOCAB, 12), rows::real(LARGE, 6)] {
        one_type::<f32>(criterion, &rows, bytemuck::cast_slice);
        one_type::<f16>(criterion, &rows, |row| bytemuck::cast_slice(row.reinterpret_cast()));
        one_type::<bf16>(criterion, &rows, |row| bytemuck::cast_slice(row.reinterpret_cast()));
        one_type::<i16>(criterion, &rows, bytemuck::cast_slice);
        one_type::<i8>(criterion, &rows, bytemuck::cast_slice);
        one_type::<u8>(criterion, &rows, bytemuck::cast_slice);
    }
}

fn log_probabilities(criterion: &mut Criterion) {
    for rows in [rows::real(VOCAB, 12), rows::real(LARGE, 6)] {
        let len = thousands(rows[0].len());
        let (mut best, mut pairs) = (Vec::new(), Vec::new());
        for row in &rows {
            Logits::new(row).top_k(50, &mut best).unwrap();
            plain::select(row, 50, &mut pairs);
            assert!(best.iter().map(|scored| (scored.token, scored.logit)).eq(pairs.iter().copied()));
            assert!((Logits::new(row).log_sum_exp().unwrap() - plain::log_sum_exp(row)).abs() < 1e-5);
        }
        let mut comparison = Comparison::new(criterion, &format!("logprobs: top_k(50), {len}"), rows.len());
        comparison.warm("inferkit", |i| Logits::new(&rows[i]).top_k(50, &mut best));
        comparison.warm("select_nth_unstable", |i| plain::select(&rows[i], 50, &mut pairs));
        drop(comparison);
        let mut comparison = Comparison::new(criterion, &format!("logprobs: log_sum_exp, {len}"), rows.len());
        comparison.warm("inferkit", |i| Logits::new(&rows[i]).log_sum_exp());
        comparison.warm("plain loop", |i| plain::log_sum_exp(&rows[i]));
    }
}

/// For `cargo xtask bench`, which says where the results go.
fn note_instruction_set(_: &mut Criterion) {
    if let Some(home) = std::env::var_os("CRITERION_HOME").map(PathBuf::from) {
        std::fs::create_dir_all(&home).unwrap();
        std::fs::write(home.join("instruction-set"), simd_level()).unwrap();
    }
}

criterion_group!(benches, note_instruction_set, every_type, log_probabilities);
criterion_main!(benches);
