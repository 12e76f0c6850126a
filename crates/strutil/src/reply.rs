//! From token ids to a reply: its sections, its answer and its finish.
//!
//! `tags` describes a `layout`, `modes` compiles that, and `prompt` says in which mode the reply starts. Then `spelling`
//! gives each token's bytes, and `splitter` makes a `delta` of them. This file counts the tokens, and finishes.

mod delta;
mod finder;
mod layout;
mod modes;
mod prompt;
mod spelling;
mod splitter;
mod tags;
mod text_stream;
mod thought;
mod waiting;

use alloc::vec::Vec;

pub use self::delta::{Delta, Finish, Part, Parts};
use self::modes::Kind;
use self::prompt::Start;
use self::spelling::{Spelling, Spelt};
use self::splitter::Splitter;
pub use self::tags::{Opening, Tags};
pub use self::text_stream::{Chunk, TextStream};
use crate::stream::Stops;
use crate::vocabulary::Vocabulary;

/// Turns a model's token ids into a streamed reply, and knows when and why it has finished. Make one for each choice.
///
/// ```
/// use inferkit_strutil::{Finish, Piece, Reply, Stops, Vocabulary};
///
/// let pieces = [Piece::Special("</s>"), Piece::SentencePiece("▁Good"), Piece::SentencePiece("▁day")];
/// let vocabulary: Vocabulary = pieces.into_iter().collect();
/// let mut reply = Reply::new(vocabulary, Stops::new(["\nUser:"])?).end_tokens(&[0]).trim_first(true);
///
/// assert_eq!(reply.push(1).text, "Good");
/// assert_eq!(reply.push(2).text, " day");
/// assert_eq!(reply.push(0).finish, Some(Finish::End(0)));
/// assert_eq!(reply.token_count(), 3);
/// # Ok::<(), inferkit_strutil::InvalidStop>(())
/// ```
///
/// The text is `String::from_utf8_lossy` of the tokens' bytes, however those were cut into ordinary tokens.
/// [`Tags`] cut sections out of it, such as reasoning and tool calls, and the rest is the answer. Stops apply to the
/// answer only, and never reach across a section or into a tag. Of two stops, the one that ends first wins, then the
/// longer, then the first in the list.
///
/// In the answer a special token has no text, unless [`show_special`](Self::show_special) is set, or a stop or a tag
/// other than the reasoning's contains that text. It is then output wherever it is not part of a tag or a stop. An id
/// that no token has gives no text.
///
/// Text is held back only while it could become a tag, a stop or a whole character, or is white space that a tag would
/// drop. Time is linear in the text. A push allocates only when its text or the held-back text outgrows the buffers.
///
/// The methods that return `Self` set the reply up. After the first push only `max_tokens` has an effect.
#[derive(Clone, Debug)]
pub struct Reply {
    /// Sorted.
    end_tokens: Vec<u32>,
    /// Sorted.
    stop_tokens: Vec<u32>,
    max_tokens: usize,
    spelling: Spelling,
    splitter: Splitter,
    count: usize,
    /// The end of the last delta's `tokens`.
    reported: usize,
    finish: Option<Finish>,
    /// Whether the next token may take the fast path: the reply is under way, and nothing is held back.
    is_idle: bool,
}

impl Reply {
    /// A reply with no tags, no end tokens and no limit on its length.
    pub fn new(vocabulary: Vocabulary, stops: Stops) -> Self {
        Self {
            end_tokens: Vec::new(),
            stop_tokens: Vec::new(),
            max_tokens: usize::MAX,
            spelling: Spelling::new(vocabulary),
            splitter: Splitter::new(stops),
            count: 0,
            reported: 0,
            finish: None,
            is_idle: false,
        }
    }

    /// Adds tokens that finish the reply. An end token has no text, even if it is not special.
    ///
    /// It finishes the reply before `min_tokens` too: forbidding it until then is the sampler's job.
    #[must_use]
    pub fn end_tokens(self, tokens: &[u32]) -> Self {
        self.set_up(|reply| {
            reply.end_tokens.extend(tokens);
            reply.end_tokens.sort_unstable();
        })
    }

    /// Adds end tokens that are ordinary tokens in the reasoning, as a request's `stop_token_ids` should be.
    #[must_use]
    pub fn stop_tokens(self, tokens: &[u32]) -> Self {
        self.set_up(|reply| {
            reply.stop_tokens.extend(tokens);
            reply.stop_tokens.sort_unstable();
        })
    }

    /// Makes a stop count only if it ends after the first `count` tokens. Until then it is ordinary text.
    #[must_use]
    pub fn min_tokens(self, count: usize) -> Self {
        self.set_up(|reply| reply.splitter.min_tokens = count)
    }

    /// Finishes the reply at this many tokens, counted from its start. With 0 it is finished from the start.
    ///
    /// If the reply is already that long, it takes no more tokens. If it holds text back, the next push releases that.
    #[must_use]
    pub fn max_tokens(mut self, count: usize) -> Self {
        self.max_tokens = count;
        self
    }

    /// Outputs the text of every special token but the end tokens, as `skip_special_tokens: false` asks.
    #[must_use]
    pub fn show_special(self, show: bool) -> Self {
        self.set_up(|reply| reply.spelling.show_special = show)
    }

    /// Drops the space that the tokenizer puts before a text, by [`Vocabulary::visible_first`].
    ///
    /// Set it for a chat reply. Where the output continues the prompt, leave it off: the space separates two words.
    /// A thought that the prompt has begun keeps its space.
    #[must_use]
    pub fn trim_first(self, trim: bool) -> Self {
        self.set_up(|reply| reply.spelling.trim_first = trim)
    }

    /// Sets the tags that mark sections. `prompt` is the text that the model continues, after the chat template.
    ///
    /// Many templates open the reasoning themselves, and the reply then starts in it. [`Tags`] has the rules.
    #[must_use]
    pub fn tags(self, tags: Tags, prompt: &str) -> Self {
        let vocabulary = &self.spelling.vocabulary;
        let start = Start::after_text(tags.modes(vocabulary), vocabulary, prompt);
        self.start(start)
    }

    /// As [`tags`](Self::tags), with the prompt's tokens, which tell a tag from the same text in other tokens.
    #[must_use]
    pub fn tags_after(self, tags: Tags, prompt: &[u32]) -> Self {
        let vocabulary = &self.spelling.vocabulary;
        let start = Start::after_tokens(tags.modes(vocabulary), vocabulary, prompt);
        self.start(start)
    }

    fn start(self, start: Start) -> Self {
        self.set_up(|reply| {
            reply.spelling.is_first = !start.has_text;
            reply.splitter.start(start);
        })
    }

    fn set_up(mut self, change: impl FnOnce(&mut Self)) -> Self {
        if self.count == 0 && self.finish.is_none() {
            change(&mut self);
        }
        self
    }

    /// Takes the next token, and returns the text that is now certain.
    ///
    /// The token that finishes the reply also releases what was held back, which may still complete a stop. A token
    /// after that is not counted, and its delta only repeats the finish.
    #[inline]
    pub fn push(&mut self, token: u32) -> Delta<'_> {
        let is_plain = self.is_idle && self.count + 1 < self.max_tokens && !self.is_end(token);
        if is_plain && self.splitter.pass_through(self.spelling.vocabulary.ordinary(token)) {
            self.count += 1;
            return self.delta(self.count, None);
        }
        self.advance(Some(token))
    }

    /// Ends the reply early, as [`Finish::Length`], and returns what was held back.
    ///
    /// That text may still complete a stop, which is then the finish. An unfinished character becomes U+FFFD. A reply
    /// that has already finished keeps its finish.
    pub fn finish(&mut self) -> Delta<'_> {
        self.advance(None)
    }

    /// Why the reply has finished, or `None` while it needs more tokens.
    #[inline]
    pub fn finished(&self) -> Option<Finish> {
        self.finish.or_else(|| (self.count >= self.max_tokens && !self.splitter.is_holding()).then_some(Finish::Length))
    }

    /// The index of the pair of tags that is open, or `None` in the answer.
    #[inline]
    pub fn section(&self) -> Option<usize> {
        self.splitter.finder.mode().section
    }

    /// Whether the reply is in the reasoning, or in a header of [`Tags::harmony`]. A grammar for the answer waits meanwhile.
    #[inline]
    pub fn is_reasoning(&self) -> bool {
        matches!(self.splitter.kind(), Kind::Reasoning | Kind::Header)
    }

    /// Whether the reasoning is open, has `budget` tokens or more besides its tags, and does not end inside a character.
    /// To keep a thinking budget, push the closing tag when it does.
    pub fn has_thought_for(&self, budget: usize) -> bool {
        let Splitter { thought, decoder, .. } = &self.splitter;
        let spent = self.reasoning_token_count().saturating_sub(thought.tags);
        self.splitter.kind() == Kind::Reasoning && spent >= budget && decoder.is_empty()
    }

    /// How many of the tokens are the reasoning's, its tags included. It is `reasoning_tokens` in OpenAI's API.
    pub fn reasoning_token_count(&self) -> usize {
        let written = self.count - usize::from(matches!(self.finish, Some(Finish::End(_))));
        let thought = &self.splitter.thought;
        if self.splitter.kind() == Kind::Reasoning { thought.count(written) } else { thought.closed_count() }
    }

    /// How many tokens were pushed up to the finish, the end token included. It is `completion_tokens` in OpenAI's API.
    #[inline]
    pub fn token_count(&self) -> usize {
        self.count
    }

    #[inline]
    fn is_end(&self, token: u32) -> bool {
        self.end_tokens.binary_search(&token).is_ok()
            || self.stop_tokens.binary_search(&token).is_ok() && self.splitter.kind() != Kind::Reasoning
    }

    /// Takes any token, or with `None` ends the reply.
    fn advance(&mut self, token: Option<u32>) -> Delta<'_> {
        if self.finish.is_some() {
            self.splitter.output.clear();
            return self.delta(self.reported, None);
        }
        let (position, token) = (self.count, token.filter(|_| self.count < self.max_tokens));
        self.count += usize::from(token.is_some());
        // `written` counts the tokens but for an end token.
        let (spelt, written, finish) = match token {
            None => (Spelt::default(), position, Some(Finish::Length)),
            Some(token) if self.is_end(token) => (Spelt::default(), position, Some(Finish::End(token))),
            Some(token) => {
                let spelt = self.spelling.next(token, &self.splitter.finder, &self.splitter.stops);
                (spelt, self.count, (self.count == self.max_tokens).then_some(Finish::Length))
            }
        };
        let stop = self.splitter.push(spelt, position, finish.is_some());
        self.finish = stop.map(Finish::Stop).or(finish);
        self.is_idle = self.finish.is_none() && !self.spelling.is_first && self.splitter.is_idle();

        let waiting = &self.splitter.waiting;
        let done = waiting.first().unwrap_or(written) + usize::from(stop.is_some() && waiting.is_first_begun());
        self.delta(done, stop)
    }

    /// The delta that reports the tokens before `done`, and a `stop` that has just matched.
    #[inline]
    fn delta(&mut self, done: usize, stop: Option<usize>) -> Delta<'_> {
        let tokens = self.reported..done;
        self.reported = done;
        let Splitter { output, stops, .. } = &self.splitter;
        let matched = stop.and_then(|stop| stops.get(stop)).unwrap_or_default();
        Delta { text: output.answer(), finish: self.finish, matched, tokens, output }
    }
}
