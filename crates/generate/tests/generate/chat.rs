//! A chat reply's reasoning, answer and calls. In a script, `|` ends a token, and one in angle brackets is special.

use inferkit_generate::{Format, Generation, Logits, Model, Piece, Runtime, Scratch};
use serde_json::{Value, json};

const SAVE: &str = r#"{"name": "save", "arguments": {"text": "END"}}"#;

/// A model whose tokens are the end token and then the script's. In a token, `¦` stands for `|`.
fn model(script: &str) -> Model {
    let words: Vec<String> =
        ["<end>"].into_iter().chain(script.split('|')).map(|word| word.replace('¦', "|")).collect();
    let is_special = |word: &str| word.starts_with('<') && word.ends_with('>');
    let pieces =
        words.iter().map(|word| if is_special(word) { Piece::Special(word) } else { Piece::SentencePiece(word) });
    Model::new(pieces.collect(), &[0], Runtime::Vllm).chat_template("<think></think>")
}

fn start(model: &Model, mut body: Value) -> Generation {
    if model.call_format().is_some() && body.get("tools").is_none() {
        body["tools"] = json!([{"type": "function", "function": {"name": "save"}}]);
    }
    model.chat(&body.to_string()).unwrap().start(&[]).unwrap()
}

/// Steps a model that wants to write each token in turn. Returns the reasoning, the answer, the calls and the reason.
fn run(model: &Model, body: Value) -> [String; 4] {
    let (mut generation, mut scratch, len) = (start(model, body), Scratch::default(), model.vocabulary().len() as u32);
    let (mut said, mut next) = (<[String; 4]>::default(), 1);
    while generation.finished().is_none() {
        let row: Vec<f32> = (0..len).map(|token| f32::from(token == next % len) * 99.0).collect();
        let step = generation.step(Logits::new(&row), &mut scratch).unwrap();
        next += u32::from(step.token == next);
        said[0] += step.reasoning;
        said[1] += step.text;
        said[2].extend(
            step.calls()
                .flat_map(|call| [call.name.unwrap_or(""), call.arguments, if call.is_complete { ";" } else { "" }]),
        );
    }
    said[3] += generation.finish_reason().unwrap();
    said
}

#[test]
fn a_call_is_found_in_each_kind_of_format() {
    for (format, script, reasoning, answer) in [
        (Format::Hermes, &*format!("<think>|Hm.\n|<tool_call>|{SAVE}|</tool_call>"), "Hm.", ""),
        (Format::Hermes, &format!("A <tool|_call>.\n\n|<tool_call>|{SAVE}"), "", "A <tool_call>."),
        (Format::Llama3Json, &format!("<¦python_tag¦>|{SAVE}"), "", ""),
        (Format::Llama3Json, &format!("<think>|{{|</think>|\n {SAVE}"), "{", ""),
        (
            Format::Qwen3Xml,
            "<think>|<function=save> |</think>|So <function=save><parameter=text>END</parameter></function>",
            "<function=save> ",
            "So",
        ),
        (
            Format::OpenAi,
            "<¦channel¦>|analysis|<¦message¦>|Hm.|<¦end¦>| to=functions.save|<¦message¦>|{\"text\":\"END\"}",
            "Hm.",
            "",
        ),
    ] {
        let [thought, text, calls, reason] = run(&model(script).calls(format), json!({"stop": "END"}));
        assert_eq!(
            [thought, text, calls.replace(' ', ""), reason],
            [reasoning, answer, r#"save{"text":"END"};"#, "tool_calls"],
            "{script}"
        );
    }
}

#[test]
fn without_tools_a_call_is_text_and_its_special_tokens_are_hidden() {
    let model = model(&format!("<tool_call>|{SAVE}|</tool_call>")).calls(Format::Hermes);
    for body in [json!({"tools": []}), json!({"tool_choice": "none"})] {
        assert_eq!(run(&model, body), ["", SAVE, "", "stop"]);
    }
}

#[test]
fn a_marker_that_opens_no_call_loses_nothing() {
    assert_eq!(
        run(&model("Use \n|<tool_call>| here. ").calls(Format::Hermes), json!({})),
        ["", "Use \n<tool_call> here. ", "", "stop"]
    );
    assert_eq!(run(&model("{\"age\": |36}").calls(Format::Llama3Json), json!({})), ["", "{\"age\": 36}", "", "stop"]);
}

#[test]
fn stops_and_min_tokens_apply_to_the_text_after_a_call() {
    let model = model(&format!("<tool_call>|{SAVE}|</tool_call>|a END b E|ND c E")).calls(Format::Hermes);
    for (body, answer) in [
        (json!({"stop": "END"}), "a "),
        (json!({"stop": "END", "min_tokens": 4, "include_stop_str_in_output": true}), "a END b END"),
        (json!({"stop": "END", "min_tokens": 5}), "a END b END c E"),
    ] {
        let [_, text, _, reason] = run(&model, body);
        assert_eq!([text, reason], [answer, "tool_calls"]);
    }
}

#[test]
fn a_call_cut_by_the_limit_is_a_length_and_is_not_complete() {
    let model = model("<tool_call>|{\"name\": \"save\", \"arguments\": {\"a|\": 1}}").calls(Format::Hermes);
    assert_eq!(run(&model, json!({"max_tokens": 2})), ["", "", "save{\"a", "length"]);
    assert_eq!(run(&model, json!({"max_tokens": 3})), ["", "", "save{\"a\": 1};", "length"]);
}

#[test]
fn a_budget_forces_a_closing_tag_of_one_token_or_of_several() {
    let body = || json!({"thinking_token_budget": 2, "logprobs": 1});
    assert_eq!(run(&model("<think>|a|b|c|</think>"), body()), ["ab", "c", "", "stop"]);

    let spelt = model("[|a|b|c|/|]").reasoning("[", "/]");
    assert_eq!(spelt.chat(&body().to_string()).unwrap_err().field(), Some("thinking_token_budget"));
    assert_eq!(run(&spelt.encoder(|_| vec![5, 6]), body()), ["ab", "c/]", "", "stop"]);
}

#[test]
fn a_runtime_that_pushes_can_ask_for_the_forced_token() {
    let server = model("<think>|a|</think>").defaults(r#"{"thinking_budget_tokens": 1}"#).unwrap();
    let mut generation = start(&server, json!({}));
    let after =
        [1, 2, 3].map(|token| (generation.push(token).token, generation.forced_token(), generation.is_reasoning()));
    assert_eq!(
        (after, generation.reasoning_token_count()),
        ([(1, None, true), (2, Some(3), true), (3, None, false)], 3)
    );
    assert!(server.completion("{}").is_ok() && server.completion(r#"{"thinking_token_budget": 1}"#).is_err());
}

#[test]
fn stated_markers_win_over_the_template_in_either_order() {
    let script = "<think>|a|</think>|b";
    assert_eq!(run(&model(script).reasoning("", "").chat_template("</think>"), json!({}))[..2], ["", "ab"]);
    assert_eq!(run(&model(script).chat_template(""), json!({}))[..2], ["", "ab"]);
    assert_eq!(run(&model(script).chat_template("</think>"), json!({}))[..2], ["a", "b"]);
}
