//! A JSON object with a call's name and its arguments, in either order, among other keys.

use std::task::Poll;

use super::{Context, Named};
use crate::input::{Halt, Input};
use crate::json::{Escape, Json, is_space, plain_len};
use crate::row::Shape;

#[derive(Clone, Debug, Default)]
pub(crate) struct Object {
    stage: Stage,
    /// The last key.
    key: String,
    has_name: bool,
    has_arguments: bool,
    /// The JSON of arguments that came before the name.
    early: Option<String>,
}

/// What comes next. A `usize` is where the key or the value starts in the held text.
#[derive(Clone, Debug, Default)]
enum Stage {
    #[default]
    Brace,
    Quote,
    Key(Json, usize),
    Colon,
    Value(Json, usize),
    BeforeArguments,
    Arguments(Named),
    Encoded(Encoded),
    Comma,
}

/// Arguments that are the contents of a JSON string.
#[derive(Clone, Debug, Default)]
struct Encoded {
    /// `None` before the opening brace.
    json: Option<Json>,
    escape: Option<Escape>,
}

impl Object {
    #[inline]
    pub(crate) fn read(&mut self, cx: &mut Context, input: &mut Input<'_>) -> Result<(), Halt> {
        loop {
            self.stage = match &mut self.stage {
                Stage::Brace => {
                    let markers: &[&str] = match cx.row.shape {
                        Shape::BareObject if cx.output.count == 0 => &["{", "<|python_tag|>"],
                        Shape::BareObject => &["{", "<|python_tag|>", ";"],
                        _ => &["{"],
                    };
                    if input.expect(markers, &mut cx.held)? == "{" { Stage::Quote } else { Stage::Brace }
                }
                Stage::Quote => {
                    input.find(&["\""], &mut cx.held)?;
                    Stage::Key(Json::default(), cx.held.len())
                }
                Stage::Key(json, start) => {
                    hold(json, cx, input)?;
                    self.key = serde_json::from_str(&cx.held[*start..]).unwrap_or_default();
                    Stage::Colon
                }
                Stage::Colon => {
                    input.expect(&[":"], &mut cx.held)?;
                    if self.has_name && self.is_at_arguments() {
                        cx.held.clear();
                        self.has_arguments = true;
                        Stage::BeforeArguments
                    } else {
                        Stage::Value(Json::default(), cx.held.len())
                    }
                }
                Stage::Value(json, start) => {
                    hold(json, cx, input)?;
                    let start = *start;
                    self.end_value(cx, start)?;
                    Stage::Comma
                }
                Stage::BeforeArguments => {
                    input.take_while(char::is_whitespace);
                    match input.peek(&["{", "\"", "null"])?.ok_or(Halt::Broken)? {
                        "{" => Stage::Arguments(Named::default()),
                        "\"" => {
                            input.take(1);
                            Stage::Encoded(Encoded::default())
                        }
                        null => {
                            input.take(null.len());
                            cx.output.complete("{}");
                            Stage::Comma
                        }
                    }
                }
                Stage::Arguments(arguments) => arguments.read(cx, input).map(|()| Stage::Comma)?,
                Stage::Encoded(arguments) => arguments.read(cx, input).map(|()| Stage::Comma)?,
                Stage::Comma if input.expect(&[",", "}"], &mut cx.held)? == "," => Stage::Quote,
                Stage::Comma if self.has_name => {
                    cx.held.clear();
                    if !self.has_arguments {
                        cx.output.complete("{}");
                    }
                    return Ok(());
                }
                Stage::Comma => return Err(Halt::Text),
            }
        }
    }

    fn is_at_arguments(&self) -> bool {
        !self.has_arguments && matches!(&*self.key, "arguments" | "parameters")
    }

    fn end_value(&mut self, cx: &mut Context, start: usize) -> Result<(), Halt> {
        let value = cx.held[start..].trim();
        if self.is_at_arguments() {
            (self.early, self.has_arguments) = (Some(value.to_owned()), true);
        } else if self.key == "name" && !self.has_name {
            let name: String = serde_json::from_str(value).unwrap_or_default();
            if name.is_empty() || matches!(cx.row.shape, Shape::BareObject) && !cx.tools.contains(&name) {
                return Err(Halt::Text);
            }
            cx.begin(&name, "");
            self.has_name = true;
            if let Some(value) = self.early.take() {
                // A string's contents are the arguments, and `null` is none.
                let text = serde_json::from_str::<Option<String>>(&value).map_or(value, Option::unwrap_or_default);
                let (text, mut json) = (text.trim_matches(is_space), Json::default());
                match text.bytes().next() {
                    None => cx.output.complete("{}"),
                    Some(b'{') if json.accepts(text) && json.is_whole() => cx.output.complete(text),
                    Some(_) => cx.output.arguments(text),
                }
            }
        }
        Ok(())
    }
}

/// Holds a key or a value back until it has ended.
fn hold(json: &mut Json, cx: &mut Context, input: &mut Input<'_>) -> Result<(), Halt> {
    let (text, result) = json.read(input, "");
    cx.held.push_str(text);
    result.map_err(|halt| if halt == Halt::Broken { Halt::Text } else { halt })
}

impl Encoded {
    /// Reads up to the closing quote. What does not fit is text, since with its escapes it might pass for JSON.
    fn read(&mut self, cx: &mut Context, input: &mut Input<'_>) -> Result<(), Halt> {
        loop {
            let next = input.rest.chars().next().ok_or(Halt::Wait)?;
            match (self.escape.as_mut().map(|escape| escape.push(input.rest.as_bytes()[0])), next) {
                (Some(Some(Poll::Ready(character))), _) => {
                    self.push(cx, character)?;
                    cx.held.clear();
                    self.escape = None;
                }
                (Some(Some(Poll::Pending)), _) => cx.held.push(next),
                (None, '\\') => {
                    cx.held.push(next);
                    self.escape = Some(Escape::default());
                }
                (None, '"') if self.json.as_ref().is_none_or(Json::is_whole) => {
                    if self.json.is_none() {
                        cx.output.complete("{}");
                    }
                    input.take(1);
                    return Ok(());
                }
                (None, _) if plain_len(&input.rest[..next.len_utf8()]) > 0 => self.push(cx, next)?,
                _ => return Err(Halt::Text),
            }
            input.take(next.len_utf8());
        }
    }

    fn push(&mut self, cx: &mut Context, character: char) -> Result<(), Halt> {
        if is_space(character) && self.json.as_ref().is_none_or(Json::is_whole) {
            return Ok(());
        } else if character == '{' {
            self.json.get_or_insert_default();
        }
        let (json, mut bytes) = (self.json.as_mut().ok_or(Halt::Text)?, [0; 4]);
        let text = character.encode_utf8(&mut bytes);
        if !json.accepts(text) {
            return Err(Halt::Text);
        }
        if json.is_whole() {
            cx.output.complete(text)
        } else {
            cx.output.arguments(text)
        }
        Ok(())
    }
}
