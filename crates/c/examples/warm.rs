//! Times the same warm picks through the C interface and through Rust's. `llama/bench.sh` runs it.
//!
//! The arguments are a file of SmolLM2's rows, and the settings' JSON. Both interfaces reach one copy of the sampler's
//! code, so the difference is the wrapper's.

#![allow(unsafe_code, reason = "it calls the C interface")]

use std::error::Error;
use std::hint::black_box;
use std::mem::MaybeUninit;
use std::time::Instant;
use std::{env, fs};

use inferkit_argmax::{Logits, Sampler, Sampling, Scratch};
use inferkit_c::*;

const VOCABULARY: usize = 49_152;
const PICKS: usize = 256;
const PASSES: usize = 200;

/// Calls a function of the C interface that writes one result.
fn output<T>(call: impl FnOnce(Option<&mut MaybeUninit<T>>) -> inferkit_status) -> T {
    let mut out = MaybeUninit::uninit();
    assert_eq!(call(Some(&mut out)), INFERKIT_OK);
    // SAFETY: a call that succeeds has written its output.
    unsafe { out.assume_init() }
}

/// Picks from each row in turn, lowers `fastest` to each pick's time in microseconds, and gives the tokens.
fn pass(rows: &[f32], fastest: &mut [f64], mut pick: impl FnMut(&[f32]) -> u32) -> Vec<u32> {
    let timed = |(row, fastest): (&[f32], &mut f64)| {
        let start = Instant::now();
        let token = pick(black_box(row));
        *fastest = fastest.min(start.elapsed().as_secs_f64() * 1e6);
        token
    };
    rows.chunks_exact(VOCABULARY).cycle().zip(fastest).map(timed).collect()
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, path, json] = &env::args().collect::<Vec<_>>()[..] else { Err("usage: warm ROWS.f32 SETTINGS_JSON")? };
    let rows: Vec<f32> = fs::read(path)?.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect();

    let sampling = serde_json::from_str::<Sampling>(json)?.or(&Sampling::llama_cpp());
    let preset = output(|out| inferkit_sampling_preset(INFERKIT_RUNTIME_LLAMA_CPP, out));
    let text = inferkit_str { data: json.as_ptr().cast(), len: json.len() };
    // SAFETY: `text` describes `json`.
    let c_sampling = output(|out| unsafe { inferkit_sampling_new(text, Some(&preset), VOCABULARY, out) });

    let (mut c_times, mut rust_times) = ([f64::INFINITY; PICKS], [f64::INFINITY; PICKS]);
    for _ in 0..PASSES {
        let (mut sampler, mut scratch) = (Sampler::new(sampling.clone())?, Scratch::default());
        let tokens = pass(&rows, &mut rust_times, |row| sampler.pick(Logits::new(row), &mut scratch).unwrap().token);
        // The other side then gets the same addresses, and so the same cache sets.
        drop((sampler, scratch));

        let mut sampler = output(|out| inferkit_sampler_new(Some(&c_sampling), out));
        let mut scratch = output(|out| inferkit_scratch_new(out));
        let c_tokens = pass(&rows, &mut c_times, |row| {
            let logits = inferkit_logits_of(row.as_ptr().cast(), row.len(), INFERKIT_DTYPE_F32);
            output::<inferkit_picked>(|out| {
                // Through a pointer, since a C program cannot inline the call either.
                let pick = black_box(inferkit_sampler_pick as unsafe extern "C" fn(_, _, _, _) -> _);
                // SAFETY: `logits` describes `row`.
                unsafe { pick(Some(&mut *sampler), Some(&logits), Some(&mut *scratch), out) }
            })
            .token
        });
        assert_eq!(c_tokens, tokens);
    }
    for (runner, times) in [("C", c_times), ("Rust", rust_times)] {
        println!("{runner}\t{:.3}", times.iter().sum::<f64>() / PICKS as f64);
    }
    Ok(())
}
