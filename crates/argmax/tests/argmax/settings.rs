//! `Sampling` on its own: `or`, `==`, `settings` and `validate`.

use inferkit_argmax::{Error, Logits, LogprobMode, Order, Sampler, Sampling, Scratch};

fn off() -> Sampling {
    Sampling::default()
}

/// Each setting that has a default: set to that default, and set to something else.
fn scalars() -> [(Sampling, Sampling); 22] {
    fn both<T>(set: fn(Sampling, T) -> Sampling, default: T, other: T) -> (Sampling, Sampling) {
        (set(off(), default), set(off(), other))
    }
    [
        both(Sampling::order, Order::Transformers, Order::LlamaCpp),
        both(Sampling::logprob_mode, LogprobMode::Raw, LogprobMode::Filtered),
        both(Sampling::temperature, 1.0, 0.5),
        both(Sampling::top_k, 0, 5),
        both(Sampling::top_p, 1.0, 0.5),
        both(Sampling::min_p, 0.0, 0.5),
        both(Sampling::top_n_sigma, 0.0, 0.5),
        both(Sampling::typical_p, 1.0, 0.5),
        both(Sampling::xtc_probability, 0.0, 0.5),
        both(Sampling::xtc_threshold, 0.1, 0.5),
        both(Sampling::repetition_penalty, 1.0, 0.5),
        both(Sampling::frequency_penalty, 0.0, 0.5),
        both(Sampling::presence_penalty, 0.0, 0.5),
        both(Sampling::penalty_window, usize::MAX, 5),
        both(Sampling::dry_multiplier, 0.0, 0.5),
        both(Sampling::dry_base, 1.75, 2.0),
        both(Sampling::dry_allowed_length, 2, 5),
        both(Sampling::dry_window, usize::MAX, 5),
        both(Sampling::no_repeat_ngram, 0, 5),
        both(Sampling::ngram_window, usize::MAX, 5),
        both(Sampling::min_tokens, 0, 5),
        both(Sampling::min_length, 0, 5),
    ]
}

#[test]
fn a_setting_at_its_default_equals_one_never_set_but_wins_in_or() {
    for (default, other) in scalars() {
        assert_eq!(default, off());
        assert_eq!(off().or(&other), other);
        assert_eq!(default.or(&other), off());
    }
}

#[test]
fn each_setter_changes_a_value_of_its_own() {
    let mut all = scalars().map(|(_, other)| other).to_vec();
    all.extend([off(), off().seed(5), off().logprobs(5), off().logprobs(0), off().bias(5, 0.5)]);
    all.extend([Sampling::ban, Sampling::end_tokens, Sampling::dry_breakers].map(|set| set(off(), &[5])));
    all.extend([Sampling::ban_first, Sampling::allow_only].map(|set| set(off(), &[5])));
    for sampling in &all {
        assert_eq!(all.iter().filter(|&other| other == sampling).count(), 1, "{sampling:?}");
    }
}

#[test]
fn or_fills_in_the_seed_and_logprobs() {
    let defaults = off().seed(1).logprobs(2);
    assert_eq!(off().seed(0).or(&defaults), off().seed(0).logprobs(2));
    assert_eq!(off().logprobs(0).or(&defaults), off().seed(1).logprobs(0));
}

#[test]
fn or_joins_lists_but_a_tokens_own_bias_wins() {
    let lists = |token: u32| off().ban(&[token, 0]).end_tokens(&[token]).dry_breakers(&[token]);
    assert_eq!(lists(1).or(&lists(2)), lists(1).ban(&[2, 0]).end_tokens(&[2]).dry_breakers(&[2]));

    let defaults = off().bias(1, 9.0).bias(2, f32::NEG_INFINITY).bias(3, 1.0).bias(3, 2.0).bias(1, 9.0);
    assert_eq!(off().bias(2, 0.0).bias(1, 1.0).or(&defaults), off().bias(1, 1.0).bias(3, 3.0));
}

#[test]
fn equality_ignores_the_order_and_the_repeats_of_lists() {
    assert_eq!(off().end_tokens(&[2, 1, 2]), off().end_tokens(&[1]).end_tokens(&[2]));
    assert_eq!(off().dry_breakers(&[2, 1, 2]), off().dry_breakers(&[1]).dry_breakers(&[2]));
    assert_eq!(off().ban(&[3]).ban(&[1, 2]).ban(&[3]), off().ban(&[1, 2]).ban(&[3]));
    assert_ne!(off().ban(&[1, 2]), off().ban(&[2, 1]));
    assert_eq!(off().bias(2, 1.0).bias(1, 4.0).bias(2, 2.0), off().bias(1, 4.0).bias(2, 3.0));
    assert_ne!(off().bias(1, f32::MIN).bias(1, f32::MIN), off().bias(1, f32::NEG_INFINITY));
}

#[test]
fn first_bans_add_up_but_lists_of_allowed_tokens_intersect() {
    let lists = |sampling: Sampling, token: u32| sampling.ban_first(&[token]).allow_only(&[9, token, 5, 9]);
    assert_eq!(lists(lists(off(), 2), 1), off().ban_first(&[1, 2]).allow_only(&[5, 9]));
    assert_eq!(lists(off(), 1).or(&lists(off(), 2)), off().ban_first(&[1, 2]).allow_only(&[5, 9]));
    assert_eq!(off().or(&lists(off(), 2)), lists(off(), 2));
}

#[test]
fn lists_of_allowed_tokens_that_share_none_are_refused_whatever_is_merged_later() {
    let message = "allowed_token_ids is a list of tokens that are already ruled out; \
        it must be a list that shares a token with the other lists of allowed tokens";
    let (one, two) = (|| off().allow_only(&[1]), off().allow_only(&[2]));
    for none in [one().allow_only(&[2]), one().or(&two)] {
        for sampling in [off().or(&none), one().or(&none), none.clone().or(&one()), none.allow_only(&[1, 2])] {
            assert_eq!(sampling.validate(10).unwrap_err().to_string(), message);
            assert_eq!(Sampler::new(sampling).unwrap_err().to_string(), message);
        }
    }
}

#[test]
fn the_values_in_force_have_sorted_lists_and_summed_biases() {
    let (tokens, sorted) = ([9, 4, 9], vec![4, 9]);
    let lists = off().end_tokens(&tokens).dry_breakers(&tokens).ban_first(&tokens).allow_only(&tokens);
    let biases = [(7, 1.0), (2, 0.0), (3, 4.0), (7, 2.0), (3, -4.0), (1, 9.0), (1, f32::NEG_INFINITY)];
    let sampling = biases.into_iter().fold(lists, |sampling, (token, bias)| sampling.bias(token, bias));
    let settings = sampling.ban(&[9, 4]).ban(&[4]).ban(&[9, 4]).or(&Sampling::llama_cpp()).settings().unwrap();
    assert_eq!((settings.order, settings.temperature, settings.top_k), (Order::LlamaCpp, 0.8, 40));
    assert_eq!((settings.top_p, settings.min_p, settings.penalty_window), (0.95, 0.05, 64));
    assert_eq!((settings.biases, settings.bans), (vec![(1, f32::NEG_INFINITY), (7, 3.0)], vec![vec![4], vec![9, 4]]));
    let lists = [settings.end_tokens, settings.dry_breakers, settings.first_bans, settings.allowed.unwrap()];
    assert_eq!(lists.each_ref(), [&sorted; 4]);
}

#[test]
fn equal_settings_give_the_same_bits() {
    let zeros = off().frequency_penalty(-0.0).presence_penalty(-0.0).min_p(-0.0).dry_multiplier(-0.0).bias(1, -0.0);
    for (one, other) in [
        (off(), off().bias(3, 0.0)),
        (off(), off().bias(3, 2.0).bias(3, -2.0)),
        (off(), zeros),
        (off().temperature(0.0), off().temperature(-0.0)),
        (off().bias(3, 0.75), off().bias(3, 0.5).bias(3, 0.25)),
        (off().ban(&[2]).ban(&[5, 1]), off().ban(&[5, 1]).ban(&[2]).ban(&[5, 1])),
    ] {
        assert_eq!(one, other);
        let [one, other] = [one, other].map(|sampling| {
            let (mut sampler, mut scratch) = (Sampler::new(sampling.clone().seed(1)).unwrap(), Scratch::default());
            let mut step = |n: usize| {
                let row: Vec<f32> = (0..20).map(|i| ((i * n) as f32).sin() * 2.0).collect();
                let survivors = sampler.distribution(Logits::new(&row), &mut scratch).unwrap().to_vec();
                (survivors, sampler.pick(Logits::new(&row), &mut scratch).unwrap().token)
            };
            // `Debug` tells -0.0 from 0.0.
            format!("{:?} {:?}", sampling.settings(), (1..100).map(&mut step).collect::<Vec<_>>())
        });
        assert_eq!(one, other);
    }
}

#[test]
fn long_lists_are_joined_compared_and_validated() {
    let lists = |tokens: std::ops::Range<u32>| {
        tokens.rev().fold(off(), |sampling, token| sampling.bias(token, 1.0).ban(&[token]).end_tokens(&[token]))
    };
    let joined = lists(0..40_000).or(&lists(20_000..60_000));
    assert!(joined == lists(0..60_000));
    assert_eq!(joined.validate(60_000), Ok(()));
}

#[test]
fn validate_and_new_refuse_the_same_values_and_name_them() {
    for (sampling, message) in [
        (off().top_n_sigma(-1.0), "top_n_sigma is -1.0; it must be finite and 0 or more"),
        (off().typical_p(1.5), "typical_p is 1.5; it must be from 0 to 1"),
        (off().xtc_probability(50.0), "xtc_probability is 50.0; it must be from 0 to 1"),
        (off().xtc_threshold(-0.1), "xtc_threshold is -0.1; it must be from 0 to 1"),
        (off().dry_multiplier(-1.0), "dry_multiplier is -1.0; it must be finite and 0 or more"),
        (off().dry_base(0.5), "dry_base is 0.5; it must be finite and 1 or more"),
        (off().dry_allowed_length(0), "dry_allowed_length is 0; it must be 1 or more"),
        (off().ban(&[1]).ban(&[]), "ban is []; it must be a sequence of 1 or more tokens"),
        (off().allow_only(&[]), "allow_only is []; it must be a list of 1 or more tokens"),
    ] {
        let error = sampling.validate(10).unwrap_err();
        assert_eq!(error.to_string(), message);
        assert_eq!(Sampler::new(sampling).unwrap_err(), error);
    }
}

#[test]
fn nan_and_infinity_are_refused_in_the_filters_and_dry() {
    use Sampling as S;
    for set in [S::top_n_sigma, S::typical_p, S::xtc_probability, S::xtc_threshold, S::dry_multiplier, S::dry_base] {
        assert_eq!(set(off(), 1.0).validate(10), Ok(()));
        for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
            assert!(matches!(set(off(), bad).validate(10), Err(Error::OutOfRange { .. })));
        }
    }
}

#[test]
fn only_validate_refuses_a_token_outside_the_vocabulary() {
    for (sampling, name) in [
        (off().bias(1, 1.0).bias(10, 0.0), "bias"),
        (off().ban(&[10, 1]), "ban"),
        (off().end_tokens(&[10, 1]), "end_tokens"),
        (off().dry_breakers(&[10, 1]), "dry_breakers"),
        (off().ban_first(&[10, 1]), "ban_first"),
        (off().allow_only(&[10, 1]), "allow_only"),
    ] {
        let message = format!("{name} names token 10; a token must be below the vocabulary's size, 10");
        assert_eq!(sampling.validate(10).unwrap_err().to_string(), message);
        assert_eq!(sampling.validate(11), Ok(()));
        assert!(Sampler::new(sampling).is_ok());
    }
}
