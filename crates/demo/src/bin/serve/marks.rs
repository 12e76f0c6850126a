//! Keeps a user's text from becoming a special token.
//!
//! Escaping the user's strings would not be enough, since a template joins and edits them: `'<' ~ key ~ '>'` can make a
//! token of a tool's key. So the template's own tokens get a secret mark in its source, and only a marked token counts.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};

use inferkit_demo::Result;
use regex::Regex;
use tokenizers::{AddedToken, Tokenizer};

/// The start of a token that a template builds around a role, as in `'<|' + message.role + '|>'`.
const AROUND_ROLE: &str = r#"[<\[][|｜/\w]*(?:['"]\s*[+~]|\{\{)[^+~}]*role"#;

pub(crate) struct Marks {
    /// Digits, which no filter or escape changes.
    secret: String,
    /// The special tokens, longest first.
    texts: Vec<String>,
    pattern: Regex,
    /// It reads a special token as text, and has an added token for each marked one.
    tokenizer: Tokenizer,
    /// From a marked token to the model's. A special token that has no mark has none.
    ids: HashMap<u32, Option<u32>>,
}

impl Marks {
    pub(crate) fn new(tokenizer: &Tokenizer) -> Result<Self> {
        let (mut tokenizer, secret) = (tokenizer.clone(), format!("{:020}", RandomState::new().hash_one(())));
        let mut tokens = Vec::from_iter(tokenizer.get_added_tokens_decoder());
        // DeepSeek's `<｜User｜>` opens a turn, but is not listed as special.
        tokens.retain(|(_, token)| token.special || ["<|", "<｜"].iter().any(|bar| token.content.starts_with(bar)));
        tokens.sort_by_key(|(_, token)| Reverse(token.content.len()));

        // A marked token must be found wherever it stands, or the model would read the secret.
        let marked = |token: &AddedToken| {
            AddedToken::from(secret.clone() + &token.content, false)
                .normalized(false)
                .lstrip(token.lstrip)
                .rstrip(token.rstrip)
        };
        tokenizer.add_tokens(tokens.iter().flat_map(|(_, it)| [it.clone().special(true), marked(it)]))?;
        tokenizer.set_encode_special_tokens(true);
        let mut ids = HashMap::new();
        for (id, token) in &tokens {
            ids.extend(tokenizer.token_to_id(&marked(token).content).map(|marked| (marked, Some(*id))));
            // Plain text does give `<unk>`, for a character that the vocabulary lacks.
            ids.extend((!token.content.contains("unk")).then_some((*id, None)));
        }
        let texts = Vec::from_iter(tokens.into_iter().map(|(_, token)| token.content));
        let patterns = texts.iter().map(|text| regex::escape(text)).chain([AROUND_ROLE.to_owned()]);
        Ok(Self { pattern: Regex::new(&Vec::from_iter(patterns).join("|"))?, secret, texts, tokenizer, ids })
    }

    /// Marks the special tokens in text that is the model's or the server's own.
    pub(crate) fn mark(&self, trusted: &str) -> String {
        self.pattern.replace_all(trusted, format!("{}$0", self.secret)).into_owned()
    }

    /// Call it on any text from a template that goes to a client.
    pub(crate) fn unmark(&self, text: &str) -> String {
        text.replace(&self.secret, "")
    }

    /// The model's tokens for a text, in which only the marked special tokens are read as such.
    pub(crate) fn encode(&self, marked: &str) -> Result<Vec<u32>> {
        // What was built around a role may not be a token after all.
        let mut pieces = marked.split(&self.secret);
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            text.extend([
                if self.texts.iter().any(|token| piece.starts_with(token)) { &self.secret } else { "" },
                piece,
            ]);
        }
        // A Unigram model has the special tokens among its own pieces, and may find one in plain text.
        let encoding = self.tokenizer.encode_fast(text, false)?;
        let tokens = encoding.get_ids().iter().map(|id| self.ids.get(id).copied().unwrap_or(Some(*id)));
        Ok(tokens.collect::<Option<_>>().ok_or("this tokenizer cannot spell a special token as text")?)
    }
}
