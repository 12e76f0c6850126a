//! Models in a folder, of each shape that the demo takes and of some that it does not.

use std::fs;
use std::process::Command;

use serde_json::json;
use tempfile::TempDir;

use super::tiny::{TEXT, Tiny};
use crate::run::{closed_pipe, demo, fails, succeeds};

pub(super) struct Folder(pub(super) TempDir);

impl Folder {
    pub(super) fn new(model: &Tiny) -> Self {
        let folder = Self(TempDir::with_prefix("a modèl ").unwrap());
        model.files().iter().for_each(|(name, contents)| folder.write(name, contents));
        folder
    }

    pub(super) fn with(change: impl FnOnce(&mut Tiny)) -> Self {
        let mut model = Tiny::byte_level();
        change(&mut model);
        Self::new(&model)
    }

    pub(super) fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), contents).unwrap();
    }

    /// Greedy, unless `settings` has a temperature.
    pub(super) fn demo(&self, prompt: &str, settings: &[(&str, &str)]) -> Command {
        let mut command = demo(&[&[("TEMPERATURE", "0")], settings].concat());
        command.env("INFERKIT_MODEL", self.0.path()).arg(prompt);
        command
    }
}

#[test]
fn a_character_that_is_split_across_tokens_comes_out_whole() {
    for model in [Tiny::byte_level(), Tiny::sentence_piece()] {
        let printed = succeeds(&mut Folder::new(&model).demo("a", &[("ALTERNATIVES", "1")]));
        assert_eq!(printed.reports("end-of-text token").reports(r#""\x8c""#).out, TEXT);
    }
}

#[test]
fn shards_are_joined() {
    assert_eq!(succeeds(&mut Folder::with(|model| model.sharded = true).demo("a", &[])).out, TEXT);
}

#[test]
fn tied_embeddings_serve_as_the_head() {
    let folder = Folder::with(|model| {
        model.config["tie_word_embeddings"] = json!(true);
        model.tensors.remove("lm_head.weight");
    });
    assert_eq!(succeeds(&mut folder.demo("a", &[("MAX_TOKENS", "3")])).out, "aaa");
}

#[test]
fn the_generation_settings_add_end_of_text_tokens() {
    let folder = Folder::new(&Tiny::byte_level());
    folder.write("generation_config.json", "\u{feff}{\"eos_token_id\": [9, 2]}");
    assert_eq!(succeeds(&mut folder.demo("a", &[])).out, " b");
}

#[test]
fn padding_is_never_picked() {
    // After the last token the model favours padding, and the rest tie.
    assert_eq!(succeeds(&mut Folder::new(&Tiny::byte_level()).demo("</s>", &[("MAX_TOKENS", "1")])).out, "a");
}

#[test]
fn each_filter_can_leave_only_the_best_token() {
    let folder = Folder::new(&Tiny::byte_level());
    let hot = [("TEMPERATURE", "50"), ("SEED", "1")];
    assert_ne!(succeeds(&mut folder.demo("a", &hot)).out, TEXT);
    for filter in [("TOP_K", "1"), ("TOP_P", "0.1"), ("MIN_P", "0.99")] {
        assert_eq!(succeeds(&mut folder.demo("a", &[hot[0], hot[1], filter])).out, TEXT, "{filter:?}");
    }
}

#[test]
fn the_seed_that_is_reported_repeats_the_run() {
    let folder = Folder::with(|model| model.config["eos_token_id"] = json!(null));
    let first = succeeds(&mut folder.demo("a", &[("TEMPERATURE", "50")]));
    let seed = first.err.split_once("INFERKIT_SEED=").unwrap().1.split_once('.').unwrap().0;
    assert_eq!(succeeds(&mut folder.demo("a", &[("TEMPERATURE", "50"), ("SEED", seed)])).out, first.out);
}

#[test]
fn the_context_limits_the_prompt_and_the_text() {
    let folder = Folder::with(|model| {
        model.tokenizer["truncation"] = json!({"max_length": 8, "strategy": "LongestFirst", "stride": 0});
    });
    let printed = succeeds(&mut folder.demo(&"a".repeat(599), &[]));
    assert_eq!(printed.reports("after 1 token, with the model's context full").out, " b");
    fails(&mut folder.demo(&"a".repeat(600), &[])).reports("the prompt has 600 tokens").reports("context is 600");
}

#[test]
fn a_text_may_have_fewer_tokens_than_the_model_has_heads() {
    for (context, max_tokens) in [(600, "2"), (3, "100")] {
        let folder = Folder::with(|model| {
            model.config["num_attention_heads"] = json!(8);
            model.config["max_position_embeddings"] = json!(context);
        });
        assert_eq!(succeeds(&mut folder.demo("a", &[("MAX_TOKENS", max_tokens)])).out, " b \u{fffd}");
    }
}

#[test]
fn the_usual_head_dim_and_a_null_quantization_config_are_accepted() {
    let folder = Folder::with(|model| {
        model.config["head_dim"] = json!(8);
        model.config["quantization_config"] = json!(null);
    });
    assert_eq!(succeeds(&mut folder.demo("a", &[])).out, TEXT);
}

#[test]
fn a_sliding_window_is_the_context() {
    let folder = Folder::with(|model| {
        model.config["model_type"] = json!("mistral");
        model.config["sliding_window"] = json!(2);
    });
    assert_eq!(succeeds(&mut folder.demo("a", &[])).out, " b");
}

#[test]
fn the_rotary_settings_of_transformers_5_are_read() {
    let folder =
        Folder::with(|model| model.config["rope_parameters"] = json!({"rope_type": "default", "rope_theta": 1e5}));
    assert_eq!(succeeds(&mut folder.demo("a", &[])).out, TEXT);
    let folder = Folder::with(|model| model.config["rope_parameters"] = json!({"rope_theta": "high"}));
    fails(&mut folder.demo("a", &[])).reports(r#""high""#);
}

#[test]
fn a_prompt_may_start_with_a_dash_but_must_give_a_token() {
    let folder = Folder::new(&Tiny::byte_level());
    assert_eq!(succeeds(&mut folder.demo("- a", &[])).out, TEXT);
    assert_eq!(succeeds(folder.demo("--", &[]).arg("-a")).out, TEXT);
    fails(&mut folder.demo("z", &[])).reports(r#"the prompt "z" gives no tokens"#);
}

#[test]
fn a_model_that_is_not_llama_style_is_refused_with_the_reason() {
    for (key, value, reason) in [
        ("model_type", json!("gpt2"), r#"its model_type is "gpt2""#),
        ("model_type", json!(null), "has no model_type"),
        ("attention_bias", json!(true), "its attention_bias is not false"),
        ("hidden_act", json!("gelu"), r#"its hidden_act is not "silu""#),
        ("rope_scaling", json!({"type": "linear", "factor": 2}), r#"its rope_type is "linear""#),
        ("num_attention_heads", json!(0), "0 heads"),
    ] {
        let folder = Folder::with(|model| model.config[key] = value);
        fails(&mut folder.demo("a", &[])).reports("is not a Llama-style model").reports(reason);
    }
    let folder = Folder::with(|model| model.tokenizer["decoder"] = json!({"type": "Fuse"}));
    fails(&mut folder.demo("a", &[])).reports("the supported decoders are");
}

#[test]
fn weights_that_do_not_fit_are_named() {
    let folder = Folder::with(|model| model.config["num_hidden_layers"] = json!(2));
    fails(&mut folder.demo("a", &[])).reports("model.layers.1.input_layernorm.weight is missing");
    let folder = Folder::with(|model| model.config["num_key_value_heads"] = json!(1));
    fails(&mut folder.demo("a", &[])).reports("k_proj.weight is [16, 16], not [8, 16]");
}

#[test]
fn a_damaged_or_missing_file_is_named() {
    for name in ["config.json", "tokenizer.json", "model.safetensors"] {
        let folder = Folder::new(&Tiny::byte_level());
        folder.write(name, "version https://git-lfs.github.com/spec/v1");
        fails(&mut folder.demo("a", &[])).reports("cannot read").reports(name);
        fs::remove_file(folder.0.path().join(name)).unwrap();
        fails(&mut folder.demo("a", &[])).reports("has n").reports(name);
    }
}

#[test]
fn a_shard_cannot_be_outside_the_model() {
    let folder = Folder::with(|model| model.sharded = true);
    folder.write("model.safetensors.index.json", r#"{"weight_map": {"lm_head.weight": "../other"}}"#);
    fails(&mut folder.demo("a", &[])).reports(r#""../other", which is not a plain file name"#);
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    succeeds(Folder::new(&Tiny::byte_level()).demo("a", &[]).stdout(closed_pipe())).omits("error").omits("Timing");
}
