//! What holds for any request body, from the reader to the sampled token and the stored JSON.

use inferkit_argmax::{Error, Logits, Sampler, Sampling, Scratch};
use serde_json::Value;

const VOCABULARY: usize = 300;

/// The fields by the type of their values, each with values that are usual, extreme or wrong.
const KINDS: [(&str, &str); 11] = [
    ("top_p min_p typical_p xtc_probability xtc_threshold", "0 1 0.05 0.5 0.95 0.9999999 1e-45 1e-30 -0.0 1.5"),
    (
        "temperature top_n_sigma repetition_penalty repeat_penalty frequency_penalty presence_penalty \
         dry_multiplier dry_base",
        "0 1 0.7 1.1 2 100 1e-45 1e-30 1e30 3.4e38 -1 -3.4e38 1e39",
    ),
    (
        "top_k repeat_last_n dry_allowed_length dry_penalty_last_n no_repeat_ngram_size min_tokens min_new_tokens \
         seed logprobs top_logprobs n_probs min_length ngram_window",
        "0 1 2 3 40.0 299 300 4294967295 4294967296 9223372036854775807 18446744073709551615 1e300 -1",
    ),
    ("do_sample ignore_eos logprobs", "true false null"),
    (
        "suppress_tokens eos_token_id stop_token_ids begin_suppress_tokens allowed_token_ids dry_breaker_ids \
         ignored_eos_token_ids",
        "[] [0] [1,1,2] [299] [4294967295] 3",
    ),
    ("filter_order runtime_rules", r#""transformers" "vllm" "llama.cpp" "raw""#),
    ("logprob_mode", r#""raw" "tempered" "filtered" 0"#),
    ("samplers", r#"[] "" "tkt" "xpde" "edskypmxt" ["top_p","top_p","?"] [1]"#),
    ("num_beams min_keep", r#"null 1 4 "top_k" ["dry",[]] {"a":{}}"#),
    ("bad_words_ids", "[] [[0]] [[1,2],[2,1,0],[1,2]] [[4294967295,1]] [[]]"),
    (
        "logit_bias",
        r#"{} {"0":100} {"0":0} {"1":false,"2":-100} [[1,3e38],[1,3e38],[2,-3e38]] [[4294967295,1]] [[0,-1e99]] {"\n":1}"#,
    ),
];

/// Reads `data` as a body. Random bytes are seldom JSON, so it also makes a body in which each three bytes choose a
/// field and its value.
pub(crate) fn check(data: &[u8]) {
    let choose = |words: &'static str, byte: u8| words.split(' ').cycle().nth(byte.into()).unwrap();
    let fields = data.as_chunks().0.iter().take(12).map(|&[kind, name, value]| {
        let (names, values) = KINDS[usize::from(kind) % KINDS.len()];
        format!(r#""{}": {}"#, choose(names, name), choose(values, value))
    });
    check_body(data, data);
    check_body(format!("{{{}}}", fields.collect::<Vec<_>>().join(", ")).as_bytes(), data);
}

fn check_body(body: &[u8], history: &[u8]) {
    let read = serde_json::from_slice::<Sampling>(body);
    if let Ok(value) = serde_json::from_slice::<Value>(body) {
        // A wrong bias is refused at once, even if a `Value` would drop it for a later one with the same key.
        let is_wrong_bias = read.as_ref().is_err_and(|error| error.to_string().starts_with("logit_bias"));
        assert!(read.as_ref().ok() == serde_json::from_value(value).ok().as_ref() || is_wrong_bias, "{read:?}");
    }
    let sampling = match read {
        Ok(sampling) => sampling,
        Err(error) => return check_message(&error.to_string()),
    };
    check_stored(&sampling);
    match Sampler::new(sampling.clone()) {
        Ok(sampler) => {
            assert_eq!(Sampling::default().or(&sampling), sampling);
            assert_eq!(sampling.clone().or(&sampling), sampling);
            assert!(matches!(sampling.validate(VOCABULARY), Ok(()) | Err(Error::UnknownToken { .. })));
            check_sampler(sampler, history);
        }
        Err(error) => {
            check_message(&error.to_string());
            assert_eq!(sampling.validate(VOCABULARY), Err(error));
        }
    }
}

/// What is written reads back equal, merges alike, and is written the same again.
fn check_stored(sampling: &Sampling) {
    let sampled = serde_json::from_str::<Sampling>(r#"{"do_sample": true}"#).unwrap().or(sampling);
    let written = serde_json::to_string(sampling);
    assert_eq!(written.is_ok(), sampled.settings().is_ok(), "{sampling:?}");
    let Ok(text) = written else { return };
    let stored: Sampling = serde_json::from_str(&text).unwrap();
    assert_eq!((&stored, serde_json::to_string(&stored).unwrap()), (sampling, text));
    let full =
        Sampling::vllm().temperature(0.3).logprobs(1).bias(0, 1.0).end_tokens(&[9]).allow_only(&[9]).min_length(9);
    for other in [full, Sampling::transformers(), Sampling::llama_cpp().seed(9).dry_window(9), sampled] {
        assert_eq!(stored.clone().or(&other), sampling.clone().or(&other));
        // A value that the sampling's own rules bring into range is stored in range. Other rules may refuse the original.
        let under = other.clone().or(sampling);
        assert!(under.settings().is_err() || under == other.or(&stored), "{under:?}");
    }
}

/// The message is one short line, however long the body is.
fn check_message(message: &str) {
    assert!(message.len() < 900 && !message.contains(char::is_control), "{message:?}");
}

/// The sampler draws from a distribution that sums to 1, unless every token is forbidden.
fn check_sampler(mut sampler: Sampler, history: &[u8]) {
    let row: Vec<f32> = (0..VOCABULARY).map(|token| 40.0 / (token + 4) as f32 - (token % 3) as f32).collect();
    let (logits, mut scratch) = (Logits::new(&row), Scratch::default());
    history.iter().for_each(|&byte| sampler.observe_prompt(u32::from(byte % 4)));
    for uniform in [0.0, 0.6, 1.0f64.next_down()] {
        let drawn = sampler.sample(logits, uniform, &mut scratch);
        match sampler.distribution(logits, &mut scratch) {
            Ok(survivors) => {
                let total: f64 = survivors.iter().map(|survivor| f64::from(survivor.probability)).sum();
                assert!((total - 1.0).abs() < 1e-5, "{total} under {sampler:?}");
                let drawn = drawn.unwrap();
                assert!(survivors.contains(&drawn), "{drawn:?} under {sampler:?}");
                sampler.observe(drawn.token);
            }
            Err(error) => assert_eq!((error, drawn), (Error::Empty, Err(Error::Empty))),
        }
    }
}
