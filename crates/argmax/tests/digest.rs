//! Recorded digests of results, which must hold on every CPU and operating system.

use inferkit_argmax::{DType, Logits, LogprobMode, Order, Picked, Sampler, Sampling, Scratch};

/// Changing it means that seeded runs give other text than they did, which belongs in the changelog.
const RECORDED: u64 = 0x7ad5_1b4b_e84e_dab6;

/// The same for `pick` and `verify`, with their log-probabilities.
const RECORDED_PICKS: u64 = 0x38ed_9e94_d8ce_926c;

/// A linear congruential generator, since a library's may differ between platforms and versions.
struct Numbers(u64);

impl Numbers {
    fn next(&mut self) -> u32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 32) as u32
    }

    /// Mostly near 0, with a thin tail up to 20 or so.
    fn logit(&mut self) -> f32 {
        (self.next() >> 8) as f32 / (1 << 22) as f32 + self.next().leading_zeros() as f32 * 1.3 - 4.0
    }
}

fn row(numbers: &mut Numbers, dtype: DType, len: usize) -> Vec<u8> {
    let entry = |logit: f32| match dtype {
        DType::F32 => logit.to_ne_bytes().to_vec(),
        DType::F16 => half::f16::from_f32(logit).to_ne_bytes().to_vec(),
        DType::BF16 => half::bf16::from_f32(logit).to_ne_bytes().to_vec(),
        DType::I16 => ((logit * 4.0) as i16).to_ne_bytes().to_vec(),
        _ => vec![(logit * 4.0) as u8],
    };
    (0..len).map(|_| numbers.logit()).flat_map(entry).collect()
}

#[test]
fn sampled_bits_are_the_same_on_every_platform() {
    let base = || Sampling::default().temperature(0.7);
    let settings = [
        base(),
        base().temperature(0.0),
        base().top_p(0.95),
        base().temperature(2.5).top_p(0.9),
        base().top_k(50).top_p(0.95),
        base().min_p(0.05),
        base().repetition_penalty(1.3).frequency_penalty(0.1).presence_penalty(0.2).bias(17, 9.5),
    ];
    let mut digest: u64 = 0;
    let mut mix = |bits: u32| digest = (digest.rotate_left(23) ^ u64::from(bits)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let (mut numbers, mut scratch, mut best) = (Numbers(1), Scratch::default(), Vec::new());
    for dtype in [DType::F32, DType::F16, DType::BF16, DType::I16, DType::I8, DType::U8] {
        let bytes = row(&mut numbers, dtype, 20_011);
        let dense: Vec<u32> = (0..626).map(|_| numbers.next()).collect();
        let sparse: Vec<u32> = (0..626).map(|word| u32::from(word % 7 == 0)).collect();
        let logits = Logits::from_bytes(dtype, &bytes).unwrap();
        let logits = logits.dequantize(0.25, 3).unwrap_or(logits);
        for logits in [logits, logits.allow(&dense).forbid(&[5, 77]), logits.allow(&sparse)] {
            mix(logits.log_sum_exp().unwrap().to_bits());
            logits.top_k(20, &mut best).unwrap();
            best.iter().flat_map(|scored| [scored.token, scored.logit.to_bits()]).for_each(&mut mix);
            for sampling in &settings {
                let mut sampler = Sampler::new(sampling.clone()).unwrap();
                for _ in 0..4 {
                    let drawn =
                        sampler.sample(logits, f64::from(numbers.next()) / 2f64.powi(32), &mut scratch).unwrap();
                    sampler.observe(drawn.token);
                    [drawn.token, drawn.probability.to_bits()].into_iter().for_each(&mut mix);
                }
                let survivors = sampler.distribution(logits, &mut scratch).unwrap();
                survivors
                    .iter()
                    .flat_map(|survivor| [survivor.token, survivor.probability.to_bits()])
                    .for_each(&mut mix);
            }
        }
    }
    assert_eq!(digest, RECORDED, "{digest:#x} on {}", inferkit_argmax::simd_level());
}

#[test]
fn seeded_picks_are_the_same_on_every_platform() {
    let base = || Sampling::default().seed(7);
    let settings = [
        base(),
        base().top_p(0.95).logprobs(3),
        base().temperature(2.5).top_p(0.9).min_p(1e-3).order(Order::Vllm),
        base().temperature(0.8).top_k(40).top_p(0.95).min_p(0.05).order(Order::LlamaCpp),
        base().top_n_sigma(4.0).logprobs(2).logprob_mode(LogprobMode::Filtered),
        base().temperature(1.5).typical_p(0.8),
        base().xtc_probability(0.5).xtc_threshold(0.02),
        base().repetition_penalty(1.3).presence_penalty(-0.5).dry_multiplier(0.8).dry_allowed_length(1),
        base().temperature(0.7).no_repeat_ngram(2).logprobs(1).logprob_mode(LogprobMode::Tempered),
    ];
    let mut digest: u64 = 0;
    let mut mix = |bits: u32| digest = (digest.rotate_left(23) ^ u64::from(bits)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mut record = |picked: Picked<'_>| {
        mix(picked.token);
        if let Some(logprobs) = picked.logprobs {
            [logprobs.logprob.to_bits(), logprobs.rank].into_iter().for_each(&mut mix);
            logprobs.top.iter().flat_map(|top| [top.token, top.logprob.to_bits()]).for_each(&mut mix);
        }
        picked.token
    };
    let (mut numbers, mut scratch) = (Numbers(2), Scratch::default());
    for dtype in [DType::F32, DType::F16, DType::BF16, DType::I16, DType::I8, DType::U8] {
        let bytes = row(&mut numbers, dtype, 10_011);
        let dense: Vec<u32> = (0..313).map(|_| numbers.next()).collect();
        let plain = Logits::from_bytes(dtype, &bytes).unwrap();
        let plain = plain.dequantize(0.25, 3).unwrap_or(plain);
        for (branch, (logits, drafted)) in
            [(plain, plain.allow(&dense)), (plain.allow(&dense), plain)].iter().enumerate()
        {
            for sampling in &settings {
                let mut sampler = Sampler::new(sampling.clone()).unwrap().fork(branch as u64);
                for _ in 0..4 {
                    let draft = record(sampler.pick(*drafted, &mut scratch).unwrap());
                    sampler.rewind(1);
                    record(sampler.verify(*logits, draft, *drafted, &mut scratch).unwrap());
                }
            }
        }
    }
    assert_eq!(digest, RECORDED_PICKS, "{digest:#x} on {}", inferkit_argmax::simd_level());
}
