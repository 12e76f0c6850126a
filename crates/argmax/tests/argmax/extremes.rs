//! Settings and logits at the ends of their ranges.

use inferkit_argmax::{DType, Logits, LogprobMode, Sampler, Sampling, Scratch};

fn survivors(sampler: &Sampler, row: &[f32]) -> Vec<(u32, f32)> {
    let mut scratch = Scratch::default();
    sampler.distribution(Logits::new(row), &mut scratch).unwrap().iter().map(|c| (c.token, c.probability)).collect()
}

fn under(sampling: Sampling, row: &[f32]) -> Vec<(u32, f32)> {
    survivors(&Sampler::new(sampling).unwrap(), row)
}

#[test]
fn no_temperature_overflows() {
    for filtered in [Sampling::default(), Sampling::default().top_p(0.99), Sampling::default().top_k(3).min_p(0.1)] {
        let row = [5.0, 30.0, f32::NEG_INFINITY, 30.0, -5.0];
        assert_eq!(under(filtered.clone().temperature(1e-45), &row), [(1, 0.5), (3, 0.5)]);
        assert_eq!(under(filtered.temperature(f32::MAX), &row[1..4]), [(0, 0.5), (2, 0.5)]);
    }
    assert_eq!(under(Sampling::default().temperature(f32::MAX), &[-80.0, 80.0]), [(0, 0.5), (1, 0.5)]);
}

#[test]
fn the_largest_logits_are_ordinary() {
    for sampling in [Sampling::default(), Sampling::default().top_p(0.9), Sampling::default().min_p(0.5)] {
        assert_eq!(under(sampling.clone(), &[f32::MIN, f32::MAX, 0.0]), [(1, 1.0)]);
        assert_eq!(under(sampling, &[f32::MIN, f32::MIN]), [(0, 0.5), (1, 0.5)]);
    }
    assert_eq!(Logits::new(&[f32::MAX, f32::MAX, f32::MIN]).log_sum_exp(), Ok(f32::MAX));
}

#[test]
fn a_penalty_or_a_bias_never_makes_a_logit_infinite() {
    let mut sampler = Sampler::new(Sampling::default().repetition_penalty(1e-40)).unwrap();
    sampler.observe(1);
    assert_eq!(survivors(&sampler, &[9.0, 5.0]), [(1, 1.0)]);

    let mut sampler = Sampler::new(Sampling::default().frequency_penalty(f32::MAX).repetition_penalty(9.0)).unwrap();
    (0..3).for_each(|_| sampler.observe(0));
    assert_eq!(survivors(&sampler, &[f32::MIN]), [(0, 1.0)]);

    assert_eq!(under(Sampling::default().bias(0, f32::MAX).bias(0, f32::MAX), &[1e38, 5.0]), [(0, 1.0)]);
}

#[test]
fn a_bias_of_minus_infinity_outweighs_everything() {
    let sampling = Sampling::default().bias(0, f32::MAX).bias(0, f32::MAX).bias(0, f32::NEG_INFINITY);
    assert_eq!(under(sampling, &[f32::INFINITY, 5.0]), [(1, 1.0)]);
}

#[test]
fn integers_keep_their_order_under_any_zero_point() {
    for zero_point in [i32::MIN, i32::MAX] {
        let logits = Logits::new(&[1i8, 3, 2]).dequantize(1.0, zero_point).unwrap();
        assert_eq!(logits.argmax(), Ok(1));
        assert_eq!(logits.get(1), Some(-(zero_point as f32)));
    }
}

#[test]
fn unsigned_16_bit_entries_keep_their_order_past_the_sign_bit() {
    let mut row = vec![32_767_u16; 1000];
    (row[3], row[300], row[700], row[999]) = (0, 32_768, 65_535, 40_000);
    let bytes: Vec<u8> = row.iter().flat_map(|entry| entry.to_ne_bytes()).collect();
    let logits = Logits::from_bytes(DType::U16, &bytes).unwrap().dequantize(0.5, 32_768).unwrap();
    let mut best = Vec::new();
    logits.top_k(3, &mut best).unwrap();
    let best: Vec<(u32, f32)> = best.iter().map(|scored| (scored.token, scored.logit)).collect();
    assert_eq!(best, [(700, 16_383.5), (999, 3616.0), (300, 0.0)]);
    assert_eq!((logits.argmax(), logits.forbid(&[700, 999]).argmax()), (Ok(700), Ok(300)));
    assert_eq!((logits.get(3), logits.allow(&[0b1000]).argmax()), (Some(-16_384.0), Ok(3)));
    let mut sampler = Sampler::new(Sampling::default().seed(1)).unwrap();
    assert_eq!(sampler.pick(logits, &mut Scratch::default()).unwrap().token, 700);
}

#[test]
fn a_log_probability_is_right_on_a_long_row_whose_rounding_errors_all_have_one_sign() {
    let (mut rng, mut scratch) = (fastrand::Rng::with_seed(1), Scratch::default());
    for temperature in [1.0, 0.6, 1.7] {
        let sampler =
            Sampler::new(Sampling::default().temperature(temperature).logprob_mode(LogprobMode::Tempered)).unwrap();
        for offset in [0.0, 1e-40, 20.0, -110.0, -3000.0, 1e5].repeat(8) {
            // One peak, and a tail of equal logits that holds anything from almost none of the mass to almost all.
            let tail = offset - rng.f32() * 20.0 * temperature;
            let mut row = vec![tail; 262_145];
            row[7] = offset;
            let power = (f64::from(tail) - f64::from(offset)) / f64::from(temperature);
            let want = -(262_144.0 * power.exp()).ln_1p();
            let found = f64::from(sampler.score(Logits::new(&row), 7, &mut scratch).unwrap().logprob);
            assert!(found <= 0.0 && (found - want).abs() < 2e-6, "{found} is not {want} at {offset} and {temperature}");
        }
    }
}

#[test]
fn a_history_of_a_whole_vocabulary_in_any_order_counts_each_token() {
    let mut tokens: Vec<u32> = (0..30_000).collect();
    fastrand::Rng::with_seed(1).shuffle(&mut tokens);
    let mut sampler = Sampler::new(Sampling::default().frequency_penalty(1.0).min_p(0.9)).unwrap();
    let row = vec![0.0; tokens.len()];
    tokens.iter().chain(&tokens).chain(&[u32::MAX]).for_each(|&token| sampler.observe(token));
    assert_eq!(survivors(&sampler, &row).len(), tokens.len());

    sampler.rewind(101);
    let mut forgotten = tokens[tokens.len() - 100..].to_vec();
    forgotten.sort_unstable();
    assert_eq!(survivors(&sampler, &row), forgotten.into_iter().map(|token| (token, 0.01)).collect::<Vec<_>>());
}

#[test]
fn tokens_beyond_a_million_are_penalised_and_a_stray_id_costs_little_memory() {
    let mut row = vec![f32::NEG_INFINITY; 1_100_000];
    (row[7], row[1_099_999]) = (0.0, 2.0);
    let mut sampler = Sampler::new(Sampling::default().presence_penalty(2.0)).unwrap();
    let allocated = allocation_counter::measure(|| [1_099_999, u32::MAX].into_iter().for_each(|t| sampler.observe(t)));
    assert!(allocated.bytes_total < 2000);
    assert_eq!(survivors(&sampler, &row), [(7, 0.5), (1_099_999, 0.5)]);
}

#[test]
fn top_p_of_k_in_n_keeps_k_of_n_equal_tokens() {
    for n in [5, 10, 20, 1000, 50_000] {
        for fifths in 1..5 {
            let kept = under(Sampling::default().top_p(fifths as f32 / 5.0), &vec![-3.0; n]).len();
            assert_eq!(kept, n * fifths / 5);
        }
    }
    let row = [0.1f32, 0.2, 0.3, 0.4].map(f32::ln);
    assert_eq!([0.4, 0.7, 0.9].map(|p| under(Sampling::default().top_p(p), &row).len()), [1, 2, 3]);
}

#[test]
fn whatever_forbids_a_token_hides_its_nan() {
    let off = || Sampling::default().seed(1);
    for forbidding in [off().bias(300, f32::NEG_INFINITY), off().ban(&[300]), off().end_tokens(&[300]).min_tokens(1)] {
        for (len, temperature) in [(301, 0.0), (301, 1.0), (40_000, 0.0), (40_000, 1.0)] {
            let mut row = vec![f32::NEG_INFINITY; len];
            (row[7], row[300]) = (0.0, f32::NAN);
            let mut sampler = Sampler::new(forbidding.clone().temperature(temperature).logprobs(1)).unwrap();
            assert_eq!(survivors(&sampler, &row), [(7, 1.0)]);
            assert_eq!(sampler.pick(Logits::new(&row), &mut Scratch::default()).unwrap().token, 7);
        }
    }
}

#[test]
fn greedy_calls_agree_where_dequantizing_makes_two_entries_equal() {
    let logits = Logits::new(&[1i8, 3, 2]).dequantize(1.0, i32::MAX).unwrap();
    let mut scratch = Scratch::default();
    for sampling in [Sampling::default(), Sampling::default().bias(2, -1.0), Sampling::default().presence_penalty(1.0)]
    {
        let mut sampler = Sampler::new(sampling.temperature(0.0).seed(1)).unwrap();
        let drawn = sampler.sample(logits, 0.5, &mut scratch).unwrap();
        assert_eq!(sampler.distribution(logits, &mut scratch).unwrap(), [drawn]);
        assert_eq!(sampler.pick(logits, &mut scratch).unwrap().token, drawn.token);
    }
}

#[test]
fn greedy_takes_a_forbid_list_as_long_as_the_row() {
    let row: Vec<f32> = (0..2_000_000).map(|i| i as f32).collect();
    let forbidden: Vec<u32> = (70_000..2_000_000).rev().collect();
    for sampling in [Sampling::default(), Sampling::default().bias(5, 1.0)] {
        let sampler = Sampler::new(sampling.temperature(0.0)).unwrap();
        let drawn = sampler.sample(Logits::new(&row).forbid(&forbidden), 0.5, &mut Scratch::default());
        assert_eq!(drawn.unwrap().token, 69_999);
    }
}

#[test]
fn subnormal_logits_are_all_as_likely() {
    let row: Vec<f32> = (0..1024).map(|i| f32::from_bits(1 + i * 8000)).collect();
    assert_eq!(under(Sampling::default(), &row), (0..1024).map(|token| (token, 1.0 / 1024.0)).collect::<Vec<_>>());
    assert_eq!(under(Sampling::default().top_p(0.5), &row), (512..1024).map(|t| (t, 1.0 / 512.0)).collect::<Vec<_>>());
}
