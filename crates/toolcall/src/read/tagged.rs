//! Arguments as keys and unquoted values, between tags.

use super::Context;
use super::value::Value;
use crate::input::{Halt, Input};
use crate::row::{Naming, Row, Tags};
use crate::schema::{ANY, QUOTED, STRING, Types};

#[derive(Clone, Debug)]
pub(crate) struct Tagged {
    tags: &'static Tags,
    stage: Stage,
    has_values: bool,
}

/// What comes next. A key is `start..end` of the held text.
#[derive(Clone, Debug)]
enum Stage {
    /// What is left of the tag after a quoted name.
    Separator,
    KeyOrEnd,
    Key {
        start: usize,
    },
    Opening {
        start: usize,
        end: usize,
    },
    Padding(Types),
    Value(Value),
}

impl Tagged {
    pub(crate) fn new(row: &Row, tags: &'static Tags) -> Self {
        let stage = if row.naming == Naming::Quoted { Stage::Separator } else { Stage::KeyOrEnd };
        Self { tags, stage, has_values: false }
    }

    #[inline]
    pub(crate) fn read(&mut self, cx: &mut Context, input: &mut Input<'_>) -> Result<(), Halt> {
        let (row, tags) = (cx.row, self.tags);
        loop {
            self.stage = match self.stage {
                Stage::Separator => {
                    input.expect(&[row.separator], &mut cx.held)?;
                    cx.held.clear();
                    Stage::KeyOrEnd
                }
                Stage::KeyOrEnd => match input.expect(&[tags.key[0], row.close[1]], &mut cx.held) {
                    Ok(marker) if marker == tags.key[0] => Stage::Key { start: cx.held.len() },
                    Ok(_) => {
                        cx.output.complete(if self.has_values { "}" } else { "{}" });
                        cx.held.clear();
                        cx.due[1] = "";
                        return Ok(());
                    }
                    // A tag that is cut short or misspelt is no text for the user. Anything else may be prose.
                    Err(Halt::Text) if input.rest.starts_with('<') => return Err(Halt::Broken),
                    Err(halt) => return Err(halt),
                },
                Stage::Key { start } => {
                    // Any but the first shows that the key was never closed.
                    let markers =
                        [tags.key[1], "\n", tags.key[0], tags.value[1], row.close[1], row.open[0], row.open[1]];
                    let (text, marker) = input.until(&markers);
                    cx.held.push_str(text);
                    if marker? != tags.key[1] {
                        return Err(Halt::Broken);
                    }
                    let end = cx.held.len();
                    cx.held.push_str(input.take(tags.key[1].len()));
                    Stage::Opening { start, end }
                }
                Stage::Opening { start, end } => {
                    let markers = [tags.value[0], tags.stated[0], tags.stated[1]];
                    let opening = if tags.value[0].is_empty() { Ok("") } else { input.expect(&markers, &mut cx.held) };
                    match opening {
                        // The quote was the key's own.
                        Err(Halt::Text) if tags.key[1] == "\"" => Stage::Key { start },
                        Err(Halt::Text) => return Err(Halt::Broken),
                        _ => {
                            let (key, opening) = (&cx.held[start..end], opening?);
                            let types = match opening {
                                _ if opening == tags.value[0] => cx.tools.types(cx.tool, key),
                                _ if opening == tags.stated[0] => STRING,
                                _ => ANY | QUOTED,
                            };
                            cx.output.arguments(if self.has_values { ",\"" } else { "{\"" });
                            cx.output.escaped(key);
                            cx.output.arguments("\":");
                            cx.held.clear();
                            self.has_values = true;
                            Stage::Padding(types)
                        }
                    }
                }
                Stage::Padding(types) => {
                    if input.peek(&["\n"])?.is_some() && !tags.padded_close.is_empty() {
                        input.take(1);
                    }
                    Stage::Value(Value::new(types))
                }
                Stage::Value(ref mut value) => {
                    let (text, marker) = input.until(&[tags.padded_close, tags.value[1]]);
                    value.push(cx, text);
                    input.take(marker?.len());
                    value.end(cx);
                    Stage::KeyOrEnd
                }
            }
        }
    }
}
