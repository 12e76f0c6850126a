//! A Llama whose text is known: after each token, the likeliest is the next one in its vocabulary.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

/// Both give [`TEXT`] after the prompt `a`. The moon's four bytes are spread over several tokens.
const BYTE_LEVEL: [&str; 6] = ["a", "Ġb", "ĠðŁ", "Į", "Ļ", "Ċ"];
const SENTENCE_PIECE: [&str; 8] = ["a", "▁b", "▁", "<0xF0>", "<0x9F>", "<0x8C>", "<0x99>", "<0x0A>"];
pub(super) const TEXT: &str = " b 🌙\n";

pub(super) struct Tiny {
    pub(super) config: Value,
    pub(super) tokenizer: Value,
    /// Each one's shape and values.
    pub(super) tensors: BTreeMap<String, (Vec<usize>, Vec<f32>)>,
    pub(super) sharded: bool,
}

impl Tiny {
    pub(super) fn byte_level() -> Self {
        let decoder = json!({"type": "ByteLevel", "add_prefix_space": false, "trim_offsets": false});
        Self::new(&BYTE_LEVEL, &decoder)
    }

    pub(super) fn sentence_piece() -> Self {
        let decoders = json!([
            {"type": "Replace", "pattern": {"String": "▁"}, "content": " "},
            {"type": "ByteFallback"},
            {"type": "Fuse"},
            {"type": "Strip", "content": " ", "start": 1, "stop": 0},
        ]);
        Self::new(&SENTENCE_PIECE, &json!({"type": "Sequence", "decoders": decoders}))
    }

    /// The end-of-text token follows the pieces, and the rest of each row is padding.
    pub(super) fn new(pieces: &[&str], decoder: &Value) -> Self {
        let (end, width) = (pieces.len(), (pieces.len() + 1).next_multiple_of(16));
        let config = json!({
            "model_type": "llama", "hidden_size": width, "intermediate_size": width, "vocab_size": width,
            "num_hidden_layers": 1, "num_attention_heads": 2, "rms_norm_eps": 1e-6, "max_position_embeddings": 600,
            "eos_token_id": end,
        });
        let vocab: Map<_, _> = pieces.iter().zip(0..).map(|(&piece, id)| (piece.to_owned(), json!(id))).collect();
        let tokenizer = json!({
            "model": {"type": "BPE", "vocab": vocab, "merges": []},
            "decoder": decoder,
            "added_tokens": [{
                "id": end, "content": "</s>", "special": true,
                "single_word": false, "lstrip": false, "rstrip": false, "normalized": false,
            }],
        });

        // The layer is all zeros, so a token's one-hot embedding reaches the head unchanged.
        let matrix = |entry: fn(usize, usize) -> bool| {
            (vec![width; 2], (0..width * width).map(|at| f32::from(entry(at / width, at % width))).collect())
        };
        let mut tensors = BTreeMap::new();
        tensors.insert("model.embed_tokens.weight".to_owned(), matrix(|row, column| row == column));
        tensors.insert("lm_head.weight".to_owned(), matrix(|row, column| row == column + 1));
        for name in ["norm", "layers.0.input_layernorm", "layers.0.post_attention_layernorm"] {
            tensors.insert(format!("model.{name}.weight"), (vec![width], vec![1.0; width]));
        }
        for name in ["self_attn.q", "self_attn.k", "self_attn.v", "self_attn.o", "mlp.gate", "mlp.up", "mlp.down"] {
            tensors.insert(format!("model.layers.0.{name}_proj.weight"), matrix(|_, _| false));
        }
        Self { config, tokenizer, tensors, sharded: false }
    }

    /// A model that can spell any ASCII text. After each token of a script, the likeliest is the script's next one.
    /// A token in angle brackets is an added one, and is special if it has bars.
    #[cfg(feature = "serve")]
    pub(super) fn scripted(scripts: &[&[&str]]) -> Self {
        let spelt = |text: &str| text.replace(' ', "Ġ").replace('\n', "Ċ");
        let letters = (' '..='~').chain(['\n']).map(String::from);
        let mut pieces =
            Vec::from_iter(letters.chain(scripts.concat().into_iter().map(String::from)).map(|it| spelt(&it)));
        pieces.retain(|piece| piece != "</s>");
        pieces.sort();
        pieces.dedup();
        let byte_level = Self::byte_level().tokenizer["decoder"].take();
        let mut model = Self::new(&Vec::from_iter(pieces.iter().map(String::as_str)), &byte_level);
        let id = |text: &str| pieces.binary_search(&spelt(text)).unwrap_or(pieces.len());

        model.tokenizer["pre_tokenizer"] = byte_level;
        model.tokenizer["model"]["vocab"]["</s>"] = json!(pieces.len());
        let added = model.tokenizer["added_tokens"].as_array_mut().unwrap();
        for piece in pieces.iter().filter(|piece| piece.starts_with('<') && piece.ends_with('>')) {
            let mut token = added[0].clone();
            (token["id"], token["content"], token["special"]) =
                (json!(id(piece)), json!(piece), json!(piece.contains('|')));
            added.push(token);
        }
        let (shape, head) = model.tensors.get_mut("lm_head.weight").unwrap();
        head.fill(0.0);
        scripts
            .iter()
            .flat_map(|script| script.windows(2))
            .for_each(|pair| head[id(pair[1]) * shape[0] + id(pair[0])] = 2.0);
        model
    }

    /// Each file's name and contents.
    pub(super) fn files(&self) -> BTreeMap<String, Vec<u8>> {
        let mut files = BTreeMap::new();
        files.insert("config.json".to_owned(), self.config.to_string().into());
        files.insert("tokenizer.json".to_owned(), self.tokenizer.to_string().into());
        let names: Vec<_> = self.tensors.keys().collect();
        if self.sharded {
            let mut index = Map::new();
            for (number, names) in names.chunks(5).enumerate() {
                let shard = format!("model-{number}.safetensors");
                index.extend(names.iter().map(|&name| (name.clone(), json!(shard))));
                files.insert(shard, self.safetensors(names));
            }
            files.insert("model.safetensors.index.json".to_owned(), json!({"weight_map": index}).to_string().into());
        } else {
            files.insert("model.safetensors".to_owned(), self.safetensors(&names));
        }
        files
    }

    fn safetensors(&self, names: &[&String]) -> Vec<u8> {
        let (mut header, mut data) = (Map::new(), Vec::new());
        for &name in names {
            let ((shape, values), start) = (&self.tensors[name], data.len());
            data.extend(values.iter().flat_map(|value| value.to_le_bytes()));
            header.insert(name.clone(), json!({"dtype": "F32", "shape": shape, "data_offsets": [start, data.len()]}));
        }
        let header = Value::from(header).to_string();
        [&(header.len() as u64).to_le_bytes(), header.as_bytes(), &data].concat()
    }
}
