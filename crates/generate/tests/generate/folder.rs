//! A model's files.

use std::fs;

use inferkit_generate::Runtime::{self, LlamaCpp, Transformers, Vllm};
use inferkit_generate::{Error, Format, Model};
use serde_json::json;

use crate::common::{ALL, after, forbidden};

const GENERATION: &str = "generation_config.json";
const CONFIG: &str = "config.json";
const TOKENIZER: &str = "tokenizer_config.json";

/// The words of `common`, but that id 4 has no token.
const VOCABULARY: &str = r#"{"model": {"vocab": {"a": 2, "b": 3, "c": 5, ":": 6, "-": 7}}, "decoder": {"type": "ByteLevel"},
    "added_tokens": [{"id": 0, "content": "</s>", "special": true}, {"id": 1, "content": "<pad>", "special": true}]}"#;

fn open(runtime: Runtime, files: &[(&str, impl AsRef<[u8]>)]) -> Result<Model, Error> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("tokenizer.json"), VOCABULARY).unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    Model::open(folder.path(), runtime)
}

#[test]
fn each_runtime_finds_its_end_tokens() {
    let files = [
        (CONFIG, r#"{"eos_token_id": null, "text_config": {"eos_token_id": [2, -1]}}"#),
        (TOKENIZER, r#"{"eos_token": {"content": "<pad>"}}"#),
        (GENERATION, r#"{"eos_token_id": [0, 4, 50000]}"#),
    ];
    let ends = |count: usize| {
        ALL.map(|runtime| open(runtime, &files[..count]).unwrap().chat("{}").unwrap().settings().end_tokens.clone())
    };
    assert_eq!(ends(3), [vec![0, 1, 2], vec![0, 1], vec![0]]);
    assert_eq!(ends(2), [vec![1, 2], vec![1, 2], vec![2]]);
}

#[test]
fn each_runtime_takes_its_own_part_of_the_file() {
    let file = r#"{"temperature": 0.5, "repetition_penalty": 2, "no_repeat_ngram_size": 3, "max_new_tokens": 7, "num_beams": 4}"#;
    let read = |name: &str| {
        ALL.map(|runtime| open(runtime, &[(name, file)]).unwrap().chat("{}").unwrap()).map(|request| {
            let (settings, limit) = (request.settings(), request.start(&[]).unwrap().max_tokens());
            (
                settings.temperature,
                settings.repetition_penalty,
                settings.no_repeat_ngram,
                limit,
                request.ignored().len(),
            )
        })
    };
    assert_eq!(read(GENERATION), [(0.5, 1.0, 0, None, 0), (0.5, 2.0, 0, Some(7), 0), (0.0, 2.0, 3, Some(7), 1)]);
    assert_eq!(read(CONFIG)[..2], [(0.8, 1.0, 0, None, 0), (0.5, 2.0, 0, Some(7), 0)]);
}

#[test]
fn a_list_of_bans_replaces_the_files_of_the_same_name() {
    let file = r#"{"suppress_tokens": [2, 99], "bad_words_ids": [[3], [99, 5]], "begin_suppress_tokens": [6]}"#;
    let model = open(Transformers, &[(GENERATION, file)]).unwrap();
    assert_eq!(forbidden(&after(&model, "{}", "", "")), [2, 3, 4, 6]);
    assert_eq!(
        forbidden(&after(&model, r#"{"suppress_tokens": [], "begin_suppress_tokens": [7]}"#, "", "")),
        [3, 4, 7]
    );
}

#[test]
fn files_are_read_as_python_and_windows_write_them() {
    let config = r#"{"time_step_limit": [0.0, Infinity], "x": NaN, "n_positions": 9, "text_config": {"y": -Infinity}}"#;
    let utf16: Vec<u8> = format!("\u{feff}{config}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let tokenizer = b"\xEF\xBB\xBF{\"model_max_length\": 1000000000000000019884624838656, \"eos_token\": \"</s>\"}";
    let model = open(LlamaCpp, &[(CONFIG, &utf16[..]), (TOKENIZER, tokenizer)]).unwrap();
    let generation = after(&model, "{}", "a", "</s>");
    assert_eq!((generation.max_tokens(), generation.finish_reason()), (Some(8), Some("stop")));
}

#[test]
fn the_template_is_the_jinja_file_and_else_the_one_for_tools() {
    let mistral = "[TOOL_CALLS]{{ name }}[ARGS]";
    let named =
        json!({"chat_template": [{"name": "default", "template": ""}, {"name": "tool_use", "template": mistral}]});
    let files = [(TOKENIZER, named.to_string()), ("chat_template.jinja", "{{ messages }}".into())];
    assert_eq!([1, 2].map(|count| open(Vllm, &files[..count]).unwrap().call_format()), [Some(Format::Mistral), None]);
}

#[test]
fn a_bad_file_is_named_if_the_runtime_reads_the_value() {
    for (name, text, cause) in [
        ("tokenizer.json", "version https://git-lfs.github.com/spec/v1", "version"),
        (CONFIG, "", "EOF"),
        (CONFIG, &r#"{"a\"]": "#.repeat(100_000), "nested"),
        (CONFIG, "{} {", "trailing"),
        (CONFIG, r#"{"max_position_embeddings": "4k"}"#, "max_position_embeddings"),
        (GENERATION, "[]", "object"),
        (GENERATION, r#"{"temperature": NaN}"#, "temperature"),
        (GENERATION, r#"{"repetition_penalty": 0}"#, "repetition_penalty"),
        (GENERATION, r#"{"eos_token_id": "</s>"}"#, "eos_token_id"),
        (TOKENIZER, r#"{"eos_token": 2}"#, "eos_token"),
        (TOKENIZER, r#"{"chat_template": 2}"#, "chat_template"),
    ] {
        let error = open(Vllm, &[(name, text)]).unwrap_err();
        assert!(
            error.field().is_none() && [name, cause].iter().all(|part| error.to_string().contains(part)),
            "{error}"
        );
    }
    assert!(open(LlamaCpp, &[(GENERATION, r#"{"repetition_penalty": 0, "epsilon_cutoff": 0.1}"#)]).is_ok());
}
