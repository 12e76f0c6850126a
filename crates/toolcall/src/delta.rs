//! What one push gives, and the buffers that it is written to.

use crate::json::plain_len;

/// What a [`Parser`](crate::Parser) has ready after a push: the `content` and `tool_calls` of OpenAI's delta.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use = "the parser does not give this again"]
pub struct Delta<'a> {
    /// The new text outside the calls, which may be empty.
    pub text: &'a str,
    calls: Calls<'a>,
}

/// What is new of one call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Call<'a> {
    /// The call's position among the reply's calls, from 0.
    pub index: usize,
    /// The tool's whole name, in the call's first delta and no other.
    pub name: Option<&'a str>,
    /// The call's id, in its first delta, if the model wrote one.
    pub id: Option<&'a str>,
    /// The next part of the arguments, which may be empty.
    pub arguments: &'a str,
    /// Whether the arguments have ended, and joined are a JSON object. Nothing more of this call follows. A call that
    /// is cut short or broken never has it, and should not be run.
    pub is_complete: bool,
}

/// The iterator of [`Delta::calls`]. Its default is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Calls<'a> {
    spans: &'a [Span],
    strings: &'a str,
}

/// A [`Call`], whose name, id and arguments are the next so many bytes of the strings.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Span {
    index: usize,
    name: usize,
    id: usize,
    arguments: usize,
    is_complete: bool,
}

impl<'a> Delta<'a> {
    /// The calls that have something new, in order, each once.
    #[inline]
    pub fn calls(&self) -> Calls<'a> {
        self.calls.clone()
    }
}

impl<'a> Iterator for Calls<'a> {
    type Item = Call<'a>;

    #[inline]
    fn next(&mut self) -> Option<Call<'a>> {
        let span = self.spans.split_off_first()?;
        let mut take = |len: usize| {
            let text;
            (text, self.strings) = self.strings.split_at(len);
            text
        };
        let (name, id) = ((span.name > 0).then(|| take(span.name)), (span.id > 0).then(|| take(span.id)));
        Some(Call { index: span.index, name, id, arguments: take(span.arguments), is_complete: span.is_complete })
    }
}

/// The buffers that a delta borrows.
#[derive(Clone, Debug, Default)]
pub(crate) struct Output {
    text: String,
    strings: String,
    spans: Vec<Span>,
    /// White space that is held back, since a call may follow.
    space: String,
    /// Whether only white space has come since a call or its closing markers.
    is_after_call: bool,
    /// How many calls have begun.
    pub(crate) count: usize,
}

impl Output {
    #[inline]
    pub(crate) fn clear(&mut self) {
        self.text.clear();
        self.strings.clear();
        self.spans.clear();
    }

    #[inline]
    pub(crate) fn delta(&self) -> Delta<'_> {
        Delta { text: &self.text, calls: Calls { spans: &self.spans, strings: &self.strings } }
    }

    /// Adds text outside the calls.
    pub(crate) fn text(&mut self, text: &str) {
        let (words, space) = text.split_at(text.trim_end().len());
        if !words.is_empty() {
            self.is_after_call = false;
            self.release_space();
            self.text.push_str(words);
        }
        self.space.push_str(space);
    }

    /// Drops the white space before a call or one of its closing markers.
    pub(crate) fn drop_space(&mut self) {
        self.space.clear();
        self.is_after_call = true;
    }

    /// Gives the white space that was held back, unless it follows a call.
    pub(crate) fn release_space(&mut self) {
        if !self.is_after_call {
            self.text.push_str(&self.space);
        }
        self.space.clear();
    }

    /// Starts a call. An empty id is none.
    pub(crate) fn begin(&mut self, name: &str, id: &str) {
        self.drop_space();
        self.strings.extend([name, id]);
        self.spans.push(Span { index: self.count, name: name.len(), id: id.len(), ..Span::default() });
        self.count += 1;
    }

    /// Adds to the last call's arguments.
    #[inline]
    pub(crate) fn arguments(&mut self, json: &str) {
        if !json.is_empty() {
            self.strings.push_str(json);
            self.span().arguments += json.len();
        }
    }

    /// Adds to a JSON string in the last call's arguments.
    pub(crate) fn escaped(&mut self, mut text: &str) {
        loop {
            let (plain, rest) = text.split_at(plain_len(text));
            self.arguments(plain);
            match rest.bytes().next() {
                None => return,
                Some(b'"') => self.arguments("\\\""),
                Some(b'\\') => self.arguments("\\\\"),
                Some(b'\n') => self.arguments("\\n"),
                Some(b'\r') => self.arguments("\\r"),
                Some(b'\t') => self.arguments("\\t"),
                Some(byte) => {
                    let digit = usize::from(byte % 16);
                    self.arguments(if byte < 16 { "\\u000" } else { "\\u001" });
                    self.arguments(&"0123456789abcdef"[digit..=digit]);
                }
            }
            text = &rest[1..];
        }
    }

    /// Adds the end of the last call's arguments.
    pub(crate) fn complete(&mut self, json: &str) {
        self.arguments(json);
        self.span().is_complete = true;
    }

    #[inline]
    fn span(&mut self) -> &mut Span {
        if self.spans.is_empty() {
            self.spans.push(Span { index: self.count - 1, ..Span::default() });
        }
        let last = self.spans.len() - 1;
        &mut self.spans[last]
    }
}
