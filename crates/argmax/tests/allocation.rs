//! Nothing is allocated once the buffers have grown.

use inferkit_argmax::{Logits, LogprobMode, Order, Sampler, Sampling, Scratch};

#[test]
fn one_easy_call_grows_the_buffers_for_any_row_of_that_length() {
    const LEN: usize = 40_001;
    let mut rng = fastrand::Rng::with_seed(1);
    let peaked: Vec<f32> = (0..LEN).map(|i| -(i as f32)).collect();
    let rows = [(0..LEN).map(|_| rng.f32()).collect(), (0..LEN).map(|i| i as f32 / 1e4).collect(), vec![1.0; LEN]];
    let masks = [vec![u32::MAX; LEN], vec![0x0f0f_0f0f; LEN], vec![1; 30]];
    let base = Sampling::default;
    let samplers = [base(), base().top_k(9000), base().top_p(0.9), base().min_p(0.1)].map(|sampling| {
        let mut sampler = Sampler::new(sampling.repetition_penalty(1.2).bias(3, 1.0)).unwrap();
        (0..500).for_each(|_| sampler.observe(rng.u32(..LEN as u32)));
        sampler
    });

    let (mut scratch, mut best) = (Scratch::default(), Vec::new());
    Sampler::new(base().temperature(0.0)).unwrap().distribution(Logits::new(&peaked), &mut scratch).unwrap();
    Logits::new(&peaked).top_k(50, &mut best).unwrap();

    let allocated = allocation_counter::measure(|| {
        for row in &rows {
            let masked = masks.each_ref().map(|mask| Logits::new(row).allow(mask).forbid(&[1, 2]));
            for logits in masked.into_iter().chain([Logits::new(row)]) {
                logits.argmax().unwrap();
                logits.top_k(50, &mut best).unwrap();
                logits.log_sum_exp().unwrap();
                for sampler in &samplers {
                    sampler.sample(logits, 0.5, &mut scratch).unwrap();
                    sampler.distribution(logits, &mut scratch).unwrap();
                }
            }
        }
    });
    assert_eq!(allocated.count_total, 0);
}

/// Every rule on the history, with `size` biases, bans, breakers and end tokens.
fn every_rule(size: u32) -> Sampling {
    let rules = Sampling::default().seed(1).repetition_penalty(1.1).presence_penalty(-0.1).min_tokens(usize::MAX);
    let rules = rules.dry_multiplier(0.8).dry_allowed_length(1).no_repeat_ngram(3);
    (0..size).map(|i| i * 997).fold(rules, |rules, token| {
        rules.bias(token, 0.5).ban(&[token + 1]).ban(&[7, token]).dry_breakers(&[token + 2]).end_tokens(&[token + 3])
    })
}

#[test]
fn once_warm_picking_verifying_and_scoring_allocate_nothing() {
    const LEN: usize = 5001;
    let mut rng = fastrand::Rng::with_seed(2);
    let peaked: Vec<f32> = (0..LEN).map(|i| -(i as f32)).collect();
    let rows = [(0..LEN).map(|_| rng.f32()).collect(), (0..LEN).map(|i| i as f32 / 1e3).collect(), vec![1.0; LEN]];
    let masks = [vec![0x0f0f_0f0f; LEN], vec![0x10; 30]];
    let base = || Sampling::default().seed(1);
    let requests = [
        base(),
        base().temperature(0.0),
        base().top_p(0.9).logprobs(5),
        base().top_n_sigma(3.0).typical_p(0.9).logprobs(LEN).logprob_mode(LogprobMode::Filtered),
        every_rule(5).order(Order::Vllm).min_p(0.1).logprobs(20).logprob_mode(LogprobMode::Tempered),
        every_rule(5).order(Order::LlamaCpp).top_k(40).xtc_probability(0.5).xtc_threshold(0.02).logprobs(1),
    ];
    for sampling in requests {
        let (mut sampler, mut scratch) = (Sampler::new(sampling.clone()).unwrap(), Scratch::default());
        // The history has held every token, so it does not grow again.
        (0..LEN as u32).for_each(|token| sampler.observe(token));
        sampler.rewind(LEN);
        let mut step = |sampler: &mut Sampler, logits: Logits<'_>, drafted: Logits<'_>| {
            let draft = sampler.pick(drafted, &mut scratch).unwrap().token;
            sampler.rewind(1);
            let token = sampler.verify(logits, draft, drafted, &mut scratch).unwrap().token;
            sampler.score(logits, token, &mut scratch).unwrap();
        };
        step(&mut sampler, Logits::new(&peaked), Logits::new(&peaked));

        let allocated = allocation_counter::measure(|| {
            for (row, drafted) in rows.iter().flat_map(|row| rows.iter().map(move |drafted| (row, drafted))) {
                let masked = masks.each_ref().map(|mask| Logits::new(row).allow(mask).forbid(&[1, 2]));
                for logits in masked.into_iter().chain([Logits::new(row)]) {
                    step(&mut sampler, logits, Logits::new(drafted));
                }
            }
        });
        assert_eq!(allocated.count_total, 0, "under {sampling:?}");
    }
}

#[test]
fn a_clone_takes_a_few_allocations_however_long_the_history_and_the_lists() {
    let mut rng = fastrand::Rng::with_seed(3);
    for (sampling, most) in [(Sampling::default().repetition_penalty(1.1), 5), (every_rule(1000), 16)] {
        let mut sampler = Sampler::new(sampling).unwrap();
        (0..20_000).for_each(|_| sampler.observe(rng.u32(..1 << 20) >> rng.u32(..8)));
        let count = allocation_counter::measure(|| drop(sampler.fork(1))).count_total;
        assert!(count <= most, "{count}");
    }
}

#[test]
fn memory_follows_the_history_and_no_number_in_the_settings() {
    let row = [0.0f32; 100];
    for n in [3, 1000, 1 << 30, usize::MAX] {
        let sampling = every_rule(1).top_k(n).logprobs(n).penalty_window(n).no_repeat_ngram(n).dry_allowed_length(n);
        let allocated = allocation_counter::measure(|| {
            let mut sampler = Sampler::new(sampling.dry_base(1.000001).bias(u32::MAX, 1.0)).unwrap();
            (0..10_000).for_each(|i| sampler.observe(i % 50));
            sampler.pick(Logits::new(&row), &mut Scratch::default()).unwrap();
        });
        assert!(allocated.bytes_max < 300 * 10_000, "{} bytes for {n}", allocated.bytes_max);
    }
}

#[test]
fn greedy_needs_no_scratch_in_proportion_to_the_row() {
    for sampling in [Sampling::default().seed(1), every_rule(3)] {
        let [short, long] = [5000, 4_000_000].map(|len| {
            let row = vec![0.0f32; len];
            let mut sampler = Sampler::new(sampling.clone().temperature(0.0)).unwrap();
            (0..100).for_each(|i| sampler.observe_prompt(i % 7));
            let pick = || _ = sampler.pick(Logits::new(&row).forbid(&[9]), &mut Scratch::default()).unwrap();
            allocation_counter::measure(pick).bytes_total
        });
        assert!(short == long && long < 50_000, "{short} and {long} bytes");
    }
}

#[test]
fn once_warm_long_repeats_and_many_followers_allocate_nothing() {
    let (mut rng, row) = (fastrand::Rng::with_seed(4), [0.0f32; 3000]);
    let sampling = Sampling::default().seed(1).dry_multiplier(0.8).dry_base(1.001).no_repeat_ngram(600);
    let (mut sampler, mut scratch) = (Sampler::new(sampling).unwrap(), Scratch::default());
    let texts = [(0..3000).collect(), vec![7; 3000], Vec::from_iter((0..1000).flat_map(|_| [rng.u32(..3000), 7, 7]))];
    let counts = texts.map(|text| {
        sampler.rewind(usize::MAX);
        let draw = || {
            text.iter().for_each(|&token| sampler.observe(token));
            sampler.draw(Logits::new(&row), 0, &mut scratch).unwrap();
        };
        allocation_counter::measure(draw).count_total
    });
    assert_eq!(counts[1..], [0, 0]);
}

#[test]
#[cfg(feature = "serde")]
fn json_that_is_refused_or_ignored_is_not_built() {
    let many = |item: &str| vec![item; 5000].join(",");
    let (text, keys) = ("x".repeat(100_000), Vec::from_iter((0..5000).map(|key| format!(r#""{key}":[0]"#))).join(","));
    let lists = [many(r#"{"":{"":0}}"#), many("[[0]]"), many(r#""a""#), format!("[1,[{}]]", many("0"))];
    let others = [format!("{{{keys}}}"), format!(r#""{text}""#), format!(r#"{{"{text}":0}}"#)];
    for value in lists.map(|items| format!("[{items}]")).into_iter().chain(others) {
        for name in ["top_p", "stop_token_ids", "bad_words_ids", "logit_bias", "grammar", "messages", &text] {
            let body = format!(r#"{{"{name}": {value}}}"#);
            let is_ignored = ["grammar", "messages", &text].contains(&name);
            let read = || assert_eq!(serde_json::from_str::<Sampling>(&body).is_ok(), is_ignored);
            let bytes = allocation_counter::measure(read).bytes_max;
            assert!(bytes < 16_000, "{bytes} bytes for {body:.60}");
        }
    }
}
