//! Streaming text, from tokens that you pick.

use std::mem::MaybeUninit;

use inferkit_strutil::{Delta, Finish, Reply, Stops, Tags};

use crate::pointer::{array, each, inferkit_str, required};
use crate::sampling::inferkit_sampling;
use crate::status::{Failure, guard, inferkit_status};
use crate::vocabulary::inferkit_vocabulary;

/// The reply goes on.
pub const INFERKIT_FINISH_NONE: u32 = 0;
/// An end token came.
pub const INFERKIT_FINISH_END: u32 = 1;
/// The answer reached a stop.
pub const INFERKIT_FINISH_STOP: u32 = 2;
/// It has reached its limit, or its caller ended it.
pub const INFERKIT_FINISH_LENGTH: u32 = 3;

/// Outputs the text of special tokens, other than an end token.
pub const INFERKIT_REPLY_SHOW_SPECIAL: u32 = 1;
/// Drops the space that a SentencePiece tokenizer puts before a text. Set it for a chat reply, and not where the reply
/// continues the prompt.
pub const INFERKIT_REPLY_TRIM_FIRST: u32 = 2;

/// A run of text in one section. It has text, or closes its section, or both.
#[derive(Debug)]
#[repr(C)]
pub struct inferkit_part {
    /// The index of the pair of tags around it, or -1 in the answer.
    pub section: i32,
    pub text: inferkit_str,
    /// Whether the section's closing tag came after this text.
    pub closes: bool,
}

/// What one call added to a reply. Its pointers last until the reply is used again or freed.
#[derive(Debug)]
#[repr(C)]
pub struct inferkit_delta {
    /// The answer's new text, in whole characters. It is often empty.
    pub text: inferkit_str,
    /// The new text of the answer and of the tagged sections, in order.
    pub parts: *const inferkit_part,
    pub parts_len: usize,
    /// An INFERKIT_FINISH_ constant.
    pub finish: u32,
    /// With INFERKIT_FINISH_STOP, the index of the stop. Otherwise 0.
    pub stop: usize,
    /// That stop's text, in the delta that finishes the reply. Otherwise empty.
    pub matched: inferkit_str,
    /// The tokens whose bytes have now all been output or dropped, as positions in the reply, from 0, and not including
    /// `tokens_end`. Send their log-probabilities with this text.
    pub tokens_begin: usize,
    pub tokens_end: usize,
}

pub(crate) fn finish_of(finish: Option<Finish>) -> u32 {
    match finish {
        None => INFERKIT_FINISH_NONE,
        Some(Finish::End(_)) => INFERKIT_FINISH_END,
        Some(Finish::Stop(_)) => INFERKIT_FINISH_STOP,
        Some(_) => INFERKIT_FINISH_LENGTH,
    }
}

impl inferkit_delta {
    /// Lists the delta's parts in `parts`. Their text stays in the reply.
    fn new(delta: Delta<'_>, parts: &mut Vec<inferkit_part>) -> Self {
        parts.clear();
        parts.extend(delta.parts().map(|part| inferkit_part {
            // The tags come to less than 16 MiB, so the index fits.
            section: part.section.map_or(-1, |index| index as i32),
            text: inferkit_str::new(part.text),
            closes: part.closes,
        }));
        Self {
            text: inferkit_str::new(delta.text),
            parts: parts.as_ptr(),
            parts_len: parts.len(),
            finish: finish_of(delta.finish),
            stop: if let Some(Finish::Stop(index)) = delta.finish { index } else { 0 },
            matched: inferkit_str::new(delta.matched),
            tokens_begin: delta.tokens.start,
            tokens_end: delta.tokens.end,
        }
    }
}

/// Turns one sequence's tokens into text, and says when it is finished. It holds text back only while that could still
/// become a tag, a stop or a whole character.
#[derive(Debug)]
pub struct inferkit_reply {
    reply: Reply,
    parts: Vec<inferkit_part>,
    has_begun: bool,
}

impl inferkit_reply {
    fn advance(&mut self, step: impl FnOnce(&mut Reply) -> Delta<'_>) -> inferkit_delta {
        self.has_begun = true;
        inferkit_delta::new(step(&mut self.reply), &mut self.parts)
    }
}

/// Creates a reply. Its end tokens and "min_tokens" come from `sampling`, and it has neither if that is NULL. A
/// `max_tokens` of SIZE_MAX is no limit, and with 0 the reply is finished from the start. `flags` is 0, or
/// INFERKIT_REPLY_ constants joined by |. Fails with ERROR_SETTING if a stop is empty, or the stops reach 16 MiB.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn inferkit_reply_new(
    vocabulary: Option<&inferkit_vocabulary>,
    sampling: Option<&inferkit_sampling>,
    stops: *const inferkit_str,
    stops_len: usize,
    max_tokens: usize,
    flags: u32,
    out: Option<&mut MaybeUninit<Box<inferkit_reply>>>,
) -> inferkit_status {
    guard(|| {
        let (vocabulary, out) = (required(vocabulary, "vocabulary")?, required(out, "out")?);
        if flags & !(INFERKIT_REPLY_SHOW_SPECIAL | INFERKIT_REPLY_TRIM_FIRST) != 0 {
            return Err(Failure::argument(format_args!(
                "flags is {flags}; it may have only INFERKIT_REPLY_ constants"
            )));
        }
        // SAFETY: the header asks for `stops_len` texts, each of its stated length, which last for the call.
        let stops = unsafe { each(array(stops, stops_len, "stops")?, "stops", |stop| stop.text("the stop")) }?;
        let mut reply = Reply::new(vocabulary.0.clone(), Stops::new(stops).map_err(Failure::setting)?)
            .max_tokens(max_tokens)
            .show_special(flags & INFERKIT_REPLY_SHOW_SPECIAL != 0)
            .trim_first(flags & INFERKIT_REPLY_TRIM_FIRST != 0);
        if let Some(sampling) = sampling {
            let settings = sampling.sampling.settings()?;
            reply = reply.end_tokens(&settings.end_tokens).min_tokens(settings.min_tokens);
        }
        out.write(Box::new(inferkit_reply { reply, parts: Vec::new(), has_begun: false }));
        Ok(())
    })
}

/// Sets the tags that mark sections apart from the answer, such as `<think>` and `</think>`. `tags` has 2 * `pairs`
/// texts: an opening tag, its closing tag, and so on. An empty closing tag never closes. Tags are not output, and stops
/// apply only to the answer. If `prompt` ends with an opening tag, the reply starts in that section. Fails with
/// ERROR_SETTING if an opening tag is empty, and with ERROR_ARGUMENT after a push or a finish.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn inferkit_reply_tags(
    reply: Option<&mut inferkit_reply>,
    tags: *const inferkit_str,
    pairs: usize,
    prompt: inferkit_str,
) -> inferkit_status {
    guard(|| {
        let reply = required(reply, "reply")?;
        if reply.has_begun {
            return Err(Failure::argument("the reply has begun; its tags must be set before the first push"));
        }
        // SAFETY: the header asks for two texts a pair and a prompt, of the stated lengths, which last for the call.
        let (tags, prompt) = unsafe {
            let tags = array(tags, pairs.saturating_mul(2), "tags")?;
            (each(tags, "tags", |tag| tag.text("the tag"))?, prompt.text("prompt")?)
        };
        let tags = Tags::new(tags.chunks_exact(2).map(|pair| (pair[0], pair[1]))).map_err(Failure::setting)?;
        reply.reply = reply.reply.clone().tags(tags, prompt);
        Ok(())
    })
}

/// Adds a token. An id that the vocabulary lacks has no text. Once the reply is finished, each push gives an empty
/// delta with the same `finish`.
#[unsafe(no_mangle)]
pub extern "C" fn inferkit_reply_push(
    reply: Option<&mut inferkit_reply>,
    token: u32,
    out: Option<&mut MaybeUninit<inferkit_delta>>,
) -> inferkit_status {
    guard(|| {
        let (reply, out) = (required(reply, "reply")?, required(out, "out")?);
        out.write(reply.advance(|reply| reply.push(token)));
        Ok(())
    })
}

/// Ends the reply early, as when the context is full, and releases the text that it held back.
#[unsafe(no_mangle)]
pub extern "C" fn inferkit_reply_finish(
    reply: Option<&mut inferkit_reply>,
    out: Option<&mut MaybeUninit<inferkit_delta>>,
) -> inferkit_status {
    guard(|| {
        let (reply, out) = (required(reply, "reply")?, required(out, "out")?);
        out.write(reply.advance(Reply::finish));
        Ok(())
    })
}

/// Frees the reply, and with it the latest delta's text and parts.
#[unsafe(no_mangle)]
pub extern "C" fn inferkit_reply_free(reply: Option<Box<inferkit_reply>>) {
    drop(reply);
}
