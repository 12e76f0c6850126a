//! How a request, a server's defaults and a runtime's rules combine. `ALL` is llama.cpp, vLLM and transformers.

use inferkit_generate::Runtime::{LlamaCpp, Transformers, Vllm};
use inferkit_generate::{Finish, Model, Options, Piece, Sampling, Stops};

use crate::common::{ALL, after, encode, forbidden, model, probabilities};

#[test]
fn the_limit_is_the_requests_then_the_servers_then_the_runtimes() {
    for (server, body, expected) in [
        ("{}", "{}", [None, Some(16), Some(20)]),
        ("{}", r#"{"max_tokens": -1}"#, [None; 3]),
        ("{}", r#"{"n_predict": 1, "max_tokens": 2.0, "max_new_tokens": 3}"#, [1, 2, 3].map(Some)),
        ("{}", r#"{"max_length": 40, "n_predict": null}"#, [Some(38); 3]),
        (r#"{"max_new_tokens": 5}"#, r#"{"max_length": 40}"#, [Some(5); 3]),
        (r#"{"max_tokens": 5}"#, r#"{"n_predict": -1}"#, [Some(5); 3]),
        (r#"{"max_tokens": 5}"#, r#"{"n_predict": 9}"#, [Some(9); 3]),
    ] {
        let limits = ALL.map(|runtime| after(&model(runtime).defaults(server).unwrap(), body, "ab", "").max_tokens());
        assert_eq!(limits, expected, "{server} {body}");
    }
    assert_eq!(after(&model(LlamaCpp).context(5), r#"{"max_tokens": 1e30}"#, "ab", "").max_tokens(), Some(3));
    assert_eq!(after(&model(Vllm), r#"{"max_tokens": 0}"#, "", "").finish_reason(), Some("length"));
}

#[test]
fn of_two_names_the_runtimes_own_wins() {
    let body = r#"{"repeat_penalty": 2, "repetition_penalty": 3, "n_probs": 4, "logprobs": 5, "min_tokens": 6, "min_new_tokens": 7}"#;
    let read = |runtime| model(runtime).chat(body).unwrap().settings().clone();
    let values = ALL.map(read).map(|settings| (settings.repetition_penalty, settings.logprobs, settings.min_tokens));
    assert_eq!(values, [(2.0, Some(4), 6), (3.0, Some(5), 6), (3.0, Some(4), 7)]);
    assert_eq!(model(LlamaCpp).chat(r#"{"n_probs": 0, "logprobs": 2}"#).unwrap().settings().logprobs, Some(2));
    let stops =
        ALL.map(|runtime| after(&model(runtime), r#"{"stop": "a", "stop_strings": ["c"]}"#, "", "bac").token_count());
    assert_eq!(stops, [2, 2, 3]);
}

#[test]
fn ignore_eos_leaves_a_requests_own_end_tokens() {
    let body = r#"{"ignore_eos": true, "stop_token_ids": [5], "min_tokens": 1}"#;
    assert_eq!(ALL.map(|runtime| forbidden(&after(&model(runtime), body, "", ""))), [[0, 5]; 3]);
    assert_eq!(ALL.map(|runtime| forbidden(&after(&model(runtime), body, "", "a"))), [vec![0], vec![], vec![]]);
    let generation = after(&model(Vllm), body, "", "a</s>ca");
    assert_eq!((generation.finished(), generation.token_count()), (Some(Finish::End(5)), 3));
}

#[test]
fn a_requests_eos_token_id_replaces_the_models_only_in_transformers() {
    let ends = ALL.map(|runtime| model(runtime).chat(r#"{"eos_token_id": 1}"#).unwrap().settings().end_tokens.clone());
    assert_eq!(ends, [vec![0, 1], vec![0, 1], vec![1]]);
    let body = r#"{"bad_words_ids": [[0], [2]], "min_length": 9, "min_new_tokens": 0}"#;
    assert_eq!(ALL.map(|runtime| forbidden(&after(&model(runtime), body, "", ""))), [vec![0, 2], vec![0, 2], vec![2]]);
}

#[test]
fn a_servers_bans_stay_and_its_other_defaults_give_way() {
    let first = r#"{"top_k": 3, "top_p": 0.5, "bad_words_ids": [[2]], "logit_bias": {"3": -5, "4": -5}}"#;
    let server = model(Vllm).defaults(first).unwrap().defaults(r#"{"top_k": 4, "suppress_tokens": [6]}"#).unwrap();
    let request =
        server.chat(r#"{"top_p": 1, "bad_words_ids": [], "suppress_tokens": [7], "logit_bias": {"3": 0}}"#).unwrap();
    let settings = request.settings();
    assert_eq!((settings.top_k, settings.top_p, &settings.biases[..]), (4, 1.0, &[(4, -5.0)][..]));
    assert_eq!(settings.bans, [[2], [6], [7]]);
}

#[test]
fn texts_name_tokens_through_the_encoder() {
    let model = model(Transformers).encoder(encode);
    let biases = |body: &str| model.chat(body).unwrap().settings().biases.clone();
    assert_eq!(biases(r#"{"logit_bias": [["aca", 1], [2, 0.5], ["3", 9]]}"#), [(2, 2.5), (5, 1.0)]);
    assert_eq!(biases(r#"{"logit_bias": {"c": false, "3": 9, "a": null}}"#), [(3, 9.0), (5, f32::NEG_INFINITY)]);
    assert_eq!(forbidden(&after(&model, r#"{"bad_words": [" b", "a-"]}"#, "a", "")), [3, 4, 7]);
}

#[test]
fn a_breaker_ends_a_repeat_and_one_inside_a_token_is_never_penalised() {
    // How far below the end token DRY has pushed the token that followed "a:b" and "c-a" the first time.
    let losses = |runtime, breakers: &str| {
        let body =
            format!(r#"{{"samplers": "d", "dry_multiplier": 1, "dry_base": 2, "dry_allowed_length": 1 {breakers}}}"#);
        [("a:bca", ":b", 5), ("c-a:c", "-a", 6)].map(|(prompt, text, token)| {
            let all = probabilities(&after(&model(runtime), &body, prompt, text));
            (all[0] / all[token]).ln().round()
        })
    };
    assert_eq!([losses(LlamaCpp, ""), losses(Vllm, "")], [[1.0, 0.0], [4.0, 4.0]]);
    assert_eq!(losses(LlamaCpp, r#", "dry_sequence_breakers": [""]"#), [4.0, 4.0]);
    assert_eq!(losses(Vllm, r#", "dry_sequence_breakers": ["a:", "c-"]"#), [1.0, 1.0]);
}

#[test]
fn typed_options_mean_what_json_does_on_every_model_that_they_serve() {
    let sampling = Sampling::default().dry_multiplier(1.0).end_tokens(&[1]);
    let options = Options::default().sampling(sampling).dry_breakers(Stops::new(["b"]).unwrap());
    let json = r#"{"dry_multiplier": 1, "stop_token_ids": [1], "dry_sequence_breakers": ["b"]}"#;
    for model in [model(Vllm), Model::new(["b", "a"].into_iter().map(Piece::ByteLevel).collect(), &[], Vllm)] {
        assert_eq!(model.chat_with(options.clone()).unwrap().settings(), model.chat(json).unwrap().settings());
    }
    let options =
        Options::default().stops(Stops::new(["c"]).unwrap()).include_stop(true).show_special(true).max_length(9);
    let mut generation = model(Vllm).completion_with(options).unwrap().start(&[2]).unwrap();
    assert_eq!([1, 5].map(|token| generation.push(token).text.to_owned()), ["<pad>", "c"]);
    assert_eq!((generation.finished(), generation.max_tokens()), (Some(Finish::Stop(0)), Some(8)));
}

#[test]
fn the_settings_json_has_every_value_in_force() {
    let body = r#"{"top_p": 7, "ignore_eos": true, "logit_bias": {"2": false}, "samplers": "pt"}"#;
    let request = model(LlamaCpp).chat(body).unwrap();
    let json = request.settings_json();
    let values = [r#""temperature":0.8,"#, r#""top_p":1.0,"#, r#""top_k":0,"#, r#"["top_p","temperature"]"#];
    for value in values.into_iter().chain(["[2,null]", r#""ngram_window":-1,"#, r#""logprob_mode":"raw""#]) {
        assert!(json.contains(value), "{json} lacks {value}");
    }
    let debug = format!("{:#?}", request.settings());
    let mut names: Vec<&str> = debug.lines().filter_map(|line| Some(line.split_once(':')?.0.trim())).collect();
    names.retain(|&name| name != "order");
    names.sort_unstable();
    let written: serde_json::Map<_, _> = serde_json::from_str(&json).unwrap();
    let mut written: Vec<&String> = written.keys().collect();
    written.sort_unstable();
    assert_eq!(written, names);
}
