//! Stepping a generation.

use std::fmt::Debug;

use inferkit_generate::Runtime::Vllm;
use inferkit_generate::{Error, Finish, Generation, Logits, Model, Options, Request, Scratch, Step};

use crate::common::{after, model};

fn wanting(token: u32) -> Vec<f32> {
    (0..8).map(|id| f32::from(id == token) * 50.0).collect()
}

#[test]
fn padding_is_never_drawn_and_a_failed_step_changes_nothing() {
    let (mut generation, mut scratch) =
        (after(&model(Vllm), r#"{"seed": 1, "suppress_tokens": [0]}"#, "", ""), Scratch::default());
    let mut twin = generation.clone();
    let error = generation.step(Logits::new(&[0.0, 0.0, f32::NAN]), &mut scratch).unwrap_err();
    assert_eq!((error.logits(), error.field()), (Some(&inferkit_argmax::Error::Nan { index: 2 }), None));

    let padded = [&[0.0; 8][..], &[99.0, f32::NAN]].concat();
    for _ in 0..10 {
        let token = generation.step(Logits::new(&padded), &mut scratch).unwrap().token;
        assert_eq!(twin.step(Logits::new(&padded[..8]), &mut scratch).unwrap().token, token);
    }
}

#[test]
fn a_reply_that_its_rules_have_left_no_token_ends_and_an_empty_mask_is_an_error() {
    let body = r#"{"allowed_token_ids": [2, 3], "no_repeat_ngram_size": 1, "stop": "abc"}"#;
    let (mut generation, mut scratch) = (after(&model(Vllm), body, "", "a"), Scratch::default());
    assert!(generation.step(Logits::new(&wanting(3)).allow(&[0]), &mut scratch).is_err());
    assert_eq!(generation.step(Logits::new(&wanting(2)), &mut scratch).unwrap().token, 3);
    let step = generation.step(Logits::new(&wanting(2)), &mut scratch).unwrap();
    assert_eq!((step.text, step.finish), ("ab", Some(Finish::Length)));
}

#[test]
fn log_probabilities_come_with_their_text() {
    let (mut generation, mut scratch) =
        (after(&model(Vllm), r#"{"logprobs": 2, "stop": "b:"}"#, "", ""), Scratch::default());
    let steps = [2, 3, 5, 3, 6].map(|token| {
        let step = generation.step(Logits::new(&wanting(token)), &mut scratch).unwrap();
        assert!(
            step.logprobs().all(|entry| entry.rank == 1 && entry.top.len() == 2 && entry.top[0].token == entry.token)
        );
        (step.text.to_owned(), step.logprobs().map(|entry| entry.token).collect::<Vec<_>>())
    });
    let expected = [("a", vec![2]), ("", vec![]), ("bc", vec![3, 5]), ("", vec![]), ("", vec![])];
    assert_eq!(steps, expected.map(|(text, tokens)| (text.to_owned(), tokens)));
}

#[test]
fn verify_takes_a_good_draft_and_replaces_a_bad_one() {
    let (mut generation, mut scratch) = (after(&model(Vllm), "{}", "", ""), Scratch::default());
    let texts = [2, 3].map(|wanted| {
        let (target, small) = (wanting(wanted), wanting(2));
        generation.verify(Logits::new(&target), 2, Logits::new(&small), &mut scratch).unwrap().text.to_owned()
    });
    assert_eq!((texts, generation.token_count()), (["a", "b"].map(String::from), 2));
}

#[test]
fn after_the_finish_nothing_is_taken() {
    let mut generation = after(&model(Vllm), r#"{"stop": "b", "include_stop_str_in_output": true}"#, "", "ab");
    let said = |step: Step<'_>| (step.token, step.text.len(), step.finish);
    assert_eq!([said(generation.push(2)), said(generation.finish())], [(3, 0, Some(Finish::Stop(0))); 2]);
    assert_eq!(
        said(generation.step(Logits::new(&[f32::NAN]), &mut Scratch::default()).unwrap()).2,
        Some(Finish::Stop(0))
    );
    assert_eq!(generation.token_count(), 2);
}

#[test]
fn a_chat_drops_its_first_space_and_a_completion_keeps_it() {
    let first = |request: Request| request.start(&[2]).unwrap().push(4).text.to_owned();
    assert_eq!([model(Vllm).chat("{}").unwrap(), model(Vllm).completion("{}").unwrap()].map(first), ["b", " b"]);
}

#[test]
fn the_types_cross_threads() {
    fn shareable<T: Clone + Debug + Send + Sync>() {}
    shareable::<(Model, Options, Request, Generation, Step<'_>, Error)>();
}

#[test]
fn a_request_names_its_stops_and_the_fields_that_it_reads() {
    let request = model(Vllm).completion(r#"{"stop": ["a", "c"]}"#).unwrap();
    assert_eq!(request.start(&[]).unwrap().push(5).finish, Some(Finish::Stop(1)));
    assert_eq!(request.stops().get(1), Some("c"));
    assert_eq!(["top_k", "stop", "messages"].map(|name| Request::fields().contains(&name)), [true, true, false]);
}
