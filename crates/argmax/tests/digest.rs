//! One recorded digest of results, which must hold on every CPU and operating system.

use inferkit_argmax::{DType, Logits, Sampler, Sampling, Scratch};

/// Changing it means that seeded runs give other text than they did, which belongs in the changelog.
const RECORDED: u64 = 0x7ad5_1b4b_e84e_dab6;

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
