//! What holds for any reply: after every token it agrees with a plain model that reads the whole text again.

use std::cmp::Reverse;
use std::ops::Range;

use inferkit_strutil::{Finish, Piece, Reply, Stops, Tags, Vocabulary};

/// The tokens are the vocabulary too: each one's id is its position.
#[derive(Debug, Default)]
pub(crate) struct Case {
    pub(crate) tags: Vec<(String, String)>,
    pub(crate) stops: Vec<String>,
    pub(crate) prompt: String,
    pub(crate) tokens: Vec<Token>,
    pub(crate) min_tokens: usize,
    pub(crate) max_tokens: usize,
    pub(crate) show_special: bool,
    pub(crate) trim_first: bool,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Token {
    Bytes(Vec<u8>),
    /// Text that loses a leading space under `trim_first`.
    Spaced(String),
    Special(String),
    Added(String),
    End,
}

/// All that a reply has said so far.
#[derive(Debug, Default, PartialEq)]
struct Said {
    /// Each character with its section, and `None` where the section closes.
    output: Vec<(Option<usize>, Option<char>)>,
    section: Option<usize>,
    finish: Option<Finish>,
    matched: String,
    done: usize,
}

/// A character of the text, and the pushed bytes that it came from.
type Letter = (char, Range<usize>);

/// A character as a tag or a stop sees it. In an added token that is part of a tag, tags also see that token, and the
/// character's offset in it.
type Key<'a> = (char, Option<(&'a str, usize)>);

/// Reads `data` as three bytes of settings, then tags, stops, a prompt and tokens with 0xFF between them. The items of
/// a list have 0xFE between them. A token that begins with 0xFD is special, with 0xFC spaced, with 0xFB an end,
/// and with 0xFA added.
pub(crate) fn check(data: &[u8]) {
    // The model takes cubic time.
    let Some((&[flags, min_tokens, max_tokens], data)) = data[..data.len().min(200)].split_first_chunk() else {
        return;
    };
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let mut lists = data.splitn(4, |&byte| byte == 0xff);
    let mut list = || lists.next().unwrap_or_default().split(|&byte| byte == 0xfe);
    let tags: Vec<String> = list().map(text).collect();
    let pairs = tags.chunks_exact(2).filter(|pair| !pair[0].is_empty());
    check_case(&Case {
        tags: pairs.map(|pair| (pair[0].clone(), pair[1].clone())).collect(),
        stops: list().filter(|stop| !stop.is_empty()).map(text).collect(),
        prompt: list().map(text).collect(),
        tokens: list()
            .map(|token| match token {
                [0xfd, rest @ ..] => Token::Special(text(rest)),
                [0xfc, rest @ ..] => Token::Spaced(text(rest).replace("▁", " ").replace("<0x", "")),
                [0xfb, ..] => Token::End,
                [0xfa, rest @ ..] => Token::Added(text(rest)),
                _ => Token::Bytes(token.into()),
            })
            .collect(),
        min_tokens: usize::from(min_tokens % 8),
        max_tokens: max_tokens.into(),
        show_special: flags & 1 != 0,
        trim_first: flags & 2 != 0,
    });
}

/// Pushes every token and then calls `finish`, and compares all that was said with the model at each step.
pub(crate) fn check_case(case: &Case) {
    let (mut reply, mut said, mut count) = (case.reply(), Said::default(), 0);
    let mut in_section = Vec::new();
    for token in (0..case.tokens.len() as u32).map(Some).chain([None]) {
        count += usize::from(token.is_some() && reply.finished().is_none());
        in_section.push(reply.section().is_some());
        let delta = match token {
            Some(token) => reply.push(token),
            None => reply.finish(),
        };
        assert_eq!(delta.text, delta.parts().filter(|part| part.section.is_none()).map(|p| p.text).collect::<String>());
        for part in delta.parts() {
            assert!(part.closes || !part.text.is_empty(), "{case:?}");
            let letters = part.text.chars().map(Some).chain(part.closes.then_some(None));
            said.output.extend(letters.map(|letter| (part.section, letter)));
        }
        assert_eq!(delta.tokens.start, said.done, "{case:?}");
        said.matched += delta.matched;
        (said.finish, said.done, said.section) = (delta.finish, delta.tokens.end, reply.section());

        assert_eq!(said, case.expected(count, token.is_none(), &in_section), "after {token:?} of {case:?}");
        assert_eq!((reply.finished(), reply.token_count()), (said.finish, count), "{case:?}");
    }
}

impl Token {
    fn added(&self) -> Option<&str> {
        match self {
            Self::Special(text) | Self::Added(text) if !text.trim().is_empty() => Some(text),
            _ => None,
        }
    }
}

impl Case {
    fn reply(&self) -> Reply {
        let pieces = self.tokens.iter().map(|token| match token {
            Token::Bytes(bytes) => Piece::Bytes(bytes),
            Token::Spaced(text) => Piece::SentencePiece(text),
            Token::Special(text) => Piece::Special(text),
            Token::Added(text) => Piece::Added(text),
            Token::End => Piece::Bytes(b"end"),
        });
        let ends: Vec<u32> =
            (0..).zip(&self.tokens).filter(|(_, token)| **token == Token::End).map(|(id, _)| id).collect();
        let tags = Tags::new(self.tags.iter().map(|(open, close)| (&**open, &**close))).unwrap();
        Reply::new(Vocabulary::from_iter(pieces), Stops::new(&self.stops).unwrap())
            .tags(tags, self.prompt())
            .end_tokens(&ends)
            .min_tokens(self.min_tokens)
            .max_tokens(self.max_tokens)
            .show_special(self.show_special)
            .trim_first(self.trim_first)
    }

    /// What a reply must have said after `count` tokens, and a call of `finish` if `is_ended`. `in_section` says
    /// where each token came, which was checked after the token before it.
    fn expected(&self, count: usize, is_ended: bool, in_section: &[bool]) -> Said {
        let has_end = self.tokens[..count].last() == Some(&Token::End);
        let length = (is_ended || count == self.max_tokens).then_some(Finish::Length);
        let finish = if has_end { Some(Finish::End(count as u32 - 1)) } else { length };
        let (bytes, spans) = self.spell(count - usize::from(has_end), in_section);
        let (letters, pending) = decode(&bytes, finish.is_none());
        let plain: Vec<Key<'_>> = letters.iter().map(|letter| (letter.0, None)).collect();
        let marked: Vec<Key<'_>> =
            letters.iter().map(|letter| (letter.0, self.marker_at(letter.1.start, &spans))).collect();
        let unprotected = spans.get(self.min_tokens).map_or(usize::MAX, |span| span.start);
        let offset = |at: usize| letters.get(at).map_or(bytes.len() - pending.len(), |letter| letter.1.start);

        let mut said = Said { section: self.opened(), finish, ..Said::default() };
        let (mut from, mut is_after_closing) = (0, false);
        // Each round takes the text up to the next tag.
        let released = loop {
            let tags: Vec<Vec<Key<'_>>> = match said.section {
                Some(section) => vec![self.keys(&self.tags[section].1)],
                None => self.tags.iter().map(|(open, _)| self.keys(open)).collect(),
            };
            let stops = self.stops.iter().filter(|_| said.section.is_none());
            let stops: Vec<Vec<Key<'_>>> = stops.map(|stop| stop.chars().map(|c| (c, None)).collect()).collect();
            let held = |from: usize, text: &[Key<'_>], names: &[Vec<Key<'_>>]| {
                let mut starts = (from..text.len()).filter(|_| finish.is_none());
                starts.find(|&at| could_begin(&text[at..], pending, names)).unwrap_or(text.len())
            };

            let tag = find(&marked, from..letters.len(), &tags, 0);
            let before_tag = tag.as_ref().map_or_else(|| held(from, &marked, &tags), |(_, at)| at.start);
            from += letters[from..].iter().take_while(|letter| is_after_closing && letter.0 == '\n').count();
            let protected = letters.iter().filter(|letter| letter.1.end <= unprotected).count();
            let stop = find(&plain, from..tag.as_ref().map_or(letters.len(), |(_, at)| at.start), &stops, protected);
            let end = match &stop {
                Some((_, at)) => at.start.min(before_tag),
                None if tag.is_some() => before_tag,
                None => held(from, &plain, &stops).min(before_tag),
            };
            said.output.extend(letters[from.min(end)..end].iter().map(|letter| (said.section, Some(letter.0))));

            if let Some((stop, at)) = stop.filter(|(_, at)| at.end <= before_tag) {
                let start = offset(at.start);
                said.done = spans.iter().filter(|span| span.start < start || span.end == start).count();
                return Said { finish: Some(Finish::Stop(stop)), matched: self.stops[stop].clone(), ..said };
            }
            let Some((tag, at)) = tag else { break offset(end.max(from)) };
            (from, is_after_closing) = (at.end, said.section.is_some());
            said.output.extend(is_after_closing.then_some((said.section, None)));
            said.section = (!is_after_closing).then_some(tag);
        };
        Said { done: spans.iter().filter(|span| span.end <= released).count(), ..said }
    }

    /// The bytes of the first `count` tokens, and where each token lies in them.
    fn spell(&self, count: usize, in_section: &[bool]) -> (Vec<u8>, Vec<Range<usize>>) {
        let names = || self.tags.iter().flat_map(|(open, close)| [open, close]).chain(&self.stops);
        let first =
            self.tokens.iter().position(|token| !matches!(token, Token::Special(_))).filter(|_| self.trim_first);
        let (mut bytes, mut spans) = (Vec::new(), Vec::new());
        for (at, token) in self.tokens[..count].iter().enumerate() {
            let start = bytes.len();
            bytes.extend(match token {
                Token::Bytes(bytes) => &bytes[..],
                Token::Spaced(text) => text.strip_prefix(' ').filter(|_| first == Some(at)).unwrap_or(text).as_bytes(),
                Token::Added(text) => text.as_bytes(),
                Token::Special(text)
                    if self.show_special || in_section[at] || names().any(|name| name.contains(text)) =>
                {
                    text.as_bytes()
                }
                Token::Special(_) | Token::End => &[],
            });
            spans.push(start..bytes.len());
        }
        (bytes, spans)
    }

    fn added(&self) -> impl Iterator<Item = &str> {
        self.tokens.iter().filter_map(Token::added)
    }

    /// A tag, cut at the leftmost and then longest added tokens.
    fn keys<'a>(&'a self, tag: &str) -> Vec<Key<'a>> {
        let Some(first) = tag.chars().next() else { return Vec::new() };
        let added = self.added().filter(|text| tag.starts_with(text)).max_by_key(|text| text.len());
        let head = added
            .map_or(vec![(first, None)], |text| text.char_indices().map(|(at, c)| (c, Some((text, at)))).collect());
        [head, self.keys(&tag[added.map_or(first.len_utf8(), str::len)..])].concat()
    }

    /// The added token that is part of a tag and holds the byte at `offset`, and that byte's offset in it.
    fn marker_at(&self, offset: usize, spans: &[Range<usize>]) -> Option<(&str, usize)> {
        let at = spans.iter().position(|span| span.contains(&offset))?;
        let text = self.tokens[at].added()?;
        let mut keys = self.tags.iter().flat_map(|(open, close)| [open, close]).flat_map(|tag| self.keys(tag));
        keys.any(|key| key.1 == Some((text, 0))).then(|| (text, offset - spans[at].start))
    }

    /// Other tests have the prompts with added tokens.
    fn prompt(&self) -> &str {
        if self.added().any(|text| self.prompt.contains(text)) { "" } else { &self.prompt }
    }

    fn opened(&self) -> Option<usize> {
        let opens =
            |tag: &str| !tag.trim_ascii().is_empty() && self.prompt().trim_ascii_end().ends_with(tag.trim_ascii_end());
        (0..self.tags.len()).filter(|&i| opens(&self.tags[i].0)).max_by_key(|&i| (self.tags[i].0.len(), Reverse(i)))
    }
}

/// The characters and, if `more_may_come`, the bytes of one that is unfinished.
fn decode(bytes: &[u8], more_may_come: bool) -> (Vec<Letter>, &[u8]) {
    let (mut letters, mut at) = (Vec::new(), 0);
    for chunk in bytes.utf8_chunks() {
        let invalid = Some(('\u{fffd}', chunk.invalid().len())).filter(|&(_, len)| len > 0);
        for (letter, len) in chunk.valid().chars().map(|letter| (letter, letter.len_utf8())).chain(invalid) {
            if more_may_come
                && str::from_utf8(&bytes[at..]).is_err_and(|e| e.valid_up_to() == 0 && e.error_len().is_none())
            {
                return (letters, &bytes[at..]);
            }
            letters.push((letter, at..at + len));
            at += len;
        }
    }
    (letters, &[])
}

/// The first of `names` to end `within` the text and after its first `protected` characters, with its place.
fn find(
    text: &[Key<'_>],
    within: Range<usize>,
    names: &[Vec<Key<'_>>],
    protected: usize,
) -> Option<(usize, Range<usize>)> {
    let mut found = Vec::new();
    for (index, name) in names.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
        for (start, end) in within.clone().map(|start| (start, start + name.len())) {
            if end <= within.end && end > protected && text[start..end] == *name {
                found.push((end, start, index));
            }
        }
    }
    found.into_iter().min().map(|(end, start, index)| (index, start..end))
}

/// Whether `text` could grow into one of `names`, be `pending` completed or replaced.
fn could_begin(text: &[Key<'_>], pending: &[u8], names: &[Vec<Key<'_>>]) -> bool {
    let mut nexts = names.iter().filter_map(|name| name.strip_prefix(text)?.first());
    nexts.any(|&(next, marker)| {
        pending.is_empty()
            || marker.is_none() && (next.to_string().as_bytes().starts_with(pending) || next == '\u{fffd}')
    })
}
