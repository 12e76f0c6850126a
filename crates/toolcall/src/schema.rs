//! Which types of value a JSON Schema allows.

use std::collections::HashMap;

use serde_json::Value;

/// A set of the types below.
pub(crate) type Types = u8;

pub(crate) const STRING: Types = 1;
const NULL: Types = 2;
const BOOLEAN: Types = 4;
const ARRAY: Types = 8;
const OBJECT: Types = 16;
const INTEGER: Types = 32;
pub(crate) const FRACTION: Types = 64;
/// A string in JSON's quotes. Only a format that states JSON allows it: elsewhere the quotes are part of the text.
pub(crate) const QUOTED: Types = 128;
pub(crate) const ANY: Types = !QUOTED;

/// How many unions and references are followed inside one another. It bounds the stack.
const MAX_DEPTH: usize = 64;

/// One tool's `parameters`.
pub(crate) struct Schema<'a> {
    pub(crate) root: &'a Value,
    /// Each part is read once, however many references lead to it.
    pub(crate) seen: HashMap<*const Value, Types>,
}

impl<'a> Schema<'a> {
    /// What the `$ref` of `part` points to, if that is in this schema.
    pub(crate) fn target(&self, part: &Value) -> Option<&'a Value> {
        self.root.pointer(part["$ref"].as_str()?.strip_prefix('#')?)
    }

    pub(crate) fn types(&mut self, part: &Value, depth: usize) -> Types {
        if let Some(types) = self.seen.get(&std::ptr::from_ref(part)).copied().or((depth == MAX_DEPTH).then_some(ANY)) {
            return types;
        }
        // A reference back to this part finds this.
        self.seen.insert(part, ANY);
        let list = |key: &str| part[key].as_array().into_iter().flatten();
        let union = |a: Types, b: Types| a | b;
        // A keyword that is absent, or that contradicts those before it, narrows nothing.
        let narrow = |types: Types, by: Types| if types & by == 0 { types } else { types & by };

        let declared = list("type").chain([&part["type"]]).filter_map(Value::as_str).map(named).fold(0, union);
        let listed = list("enum").chain(part.get("const"));
        let listed = listed.map(|value| if value.is_string() { STRING } else { started_by(&value.to_string()) });
        let mut types = narrow(narrow(ANY, declared), listed.fold(0, union));
        for key in ["anyOf", "oneOf"] {
            types = narrow(types, list(key).map(|part| self.types(part, depth + 1)).fold(0, union));
        }
        types = list("allOf").chain(self.target(part)).map(|part| self.types(part, depth + 1)).fold(types, narrow);
        // Clients often leave `null` out of a nullable `enum`, or use OpenAPI's keyword.
        types |= if part["nullable"] == true { NULL } else { declared & NULL };
        self.seen.insert(part, types);
        types
    }
}

/// Gemini's clients write the names in capitals.
fn named(name: &str) -> Types {
    match &*name.to_ascii_lowercase() {
        "string" => STRING,
        "null" => NULL,
        "boolean" => BOOLEAN,
        "array" => ARRAY,
        "object" => OBJECT,
        "integer" => INTEGER,
        "number" => INTEGER | FRACTION,
        _ => ANY,
    }
}

/// The types that a value may have, in JSON or as one of Python's words, by its first character.
pub(crate) fn started_by(text: &str) -> Types {
    match text.chars().next() {
        Some('"') => QUOTED,
        Some('n' | 'N') => NULL,
        Some('t' | 'T' | 'f' | 'F') => BOOLEAN,
        Some('[') => ARRAY,
        Some('{') => OBJECT,
        _ => INTEGER | FRACTION,
    }
}
