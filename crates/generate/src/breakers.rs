//! DRY's breakers, from texts to tokens.

use std::sync::{Arc, OnceLock};

use inferkit_strutil::{Matcher, Stops, Vocabulary};

#[derive(Clone, Debug)]
pub(crate) struct Breakers {
    pub(crate) texts: Stops,
    /// Finding these reads the whole vocabulary, so a model's and a server's are found once, and shared.
    tokens: Arc<OnceLock<Vec<u32>>>,
}

impl Breakers {
    pub(crate) fn new(texts: Stops) -> Self {
        Self { texts, tokens: Arc::default() }
    }

    /// The tokens that contain a breaker. They end a repeat, and are never penalised.
    pub(crate) fn tokens(&self, vocabulary: &Vocabulary) -> &[u32] {
        self.tokens.get_or_init(|| {
            let mut matcher = Matcher::new(self.texts.clone());
            let contains = |&token: &u32| {
                matcher.clear();
                matcher.push(vocabulary.bytes(token).unwrap_or_default())
            };
            (0..vocabulary.len() as u32).filter(contains).collect()
        })
    }

    /// What finds a breaker that spans tokens, if one can.
    pub(crate) fn matcher(&self) -> Option<Matcher> {
        let is_long = |index: usize| self.texts.get(index).is_some_and(|text| text.len() > 1);
        (0..self.texts.len()).any(is_long).then(|| Matcher::new(self.texts.clone()))
    }
}
