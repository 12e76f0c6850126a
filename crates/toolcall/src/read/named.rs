//! Arguments that are a JSON object already, and only need checking.

use super::Context;
use crate::input::{Halt, Input};
use crate::json::Json;

#[derive(Clone, Debug, Default)]
pub(crate) struct Named {
    /// `None` before the opening brace.
    json: Option<Json>,
}

impl Named {
    #[inline]
    pub(crate) fn read(&mut self, cx: &mut Context, input: &mut Input<'_>) -> Result<(), Halt> {
        let json = match &mut self.json {
            Some(json) => json,
            None => {
                input.take_while(char::is_whitespace);
                if input.peek(&["{", cx.row.close[1]])?.ok_or(Halt::Broken)? != "{" {
                    cx.output.complete("{}");
                    return Ok(());
                }
                self.json.insert(Json::default())
            }
        };
        // `[TOOL_CALLS]` would otherwise begin a list.
        let (text, result) = json.read(input, cx.row.open[1]);
        cx.output.arguments(text);
        result.map(|()| cx.output.complete(""))
    }
}
