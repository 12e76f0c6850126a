//! Which types of value a JSON Schema allows.

use std::collections::HashMap;
use std::ptr;

use serde_json::Value;

/// A set of the types below, one bit each.
pub(crate) type Types = u8;

pub(crate) const STRING: Types = 1;
pub(crate) const NULL: Types = 1 << 1;
pub(crate) const BOOLEAN: Types = 1 << 2;
pub(crate) const INTEGER: Types = 1 << 3;
pub(crate) const FRACTION: Types = 1 << 4;
pub(crate) const ARRAY: Types = 1 << 5;
pub(crate) const OBJECT: Types = 1 << 6;
/// A string in JSON's quotes. Only a format that states JSON allows it: elsewhere the quotes are part of the text.
pub(crate) const QUOTED: Types = 1 << 7;
pub(crate) const NUMBER: Types = INTEGER | FRACTION;
pub(crate) const ANY: Types = !QUOTED;

const NAMES: [(&str, Types); 7] = [
    ("string", STRING),
    ("null", NULL),
    ("boolean", BOOLEAN),
    ("integer", INTEGER),
    ("number", NUMBER),
    ("array", ARRAY),
    ("object", OBJECT),
];

/// How many unions and references are followed inside one another. It bounds the stack.
const MAX_DEPTH: usize = 64;

/// One tool's `parameters`.
pub(crate) struct Schema<'a> {
    root: &'a Value,
    /// Each part is read once, however many references lead to it.
    seen: HashMap<*const Value, Types>,
}

impl<'a> Schema<'a> {
    pub(crate) fn new(root: &'a Value) -> Self {
        Self { root, seen: HashMap::new() }
    }

    /// What the `$ref` of `part` points to, if that is in this schema.
    pub(crate) fn target(&self, part: &Value) -> Option<&'a Value> {
        self.root.pointer(part["$ref"].as_str()?.strip_prefix('#')?)
    }

    pub(crate) fn types(&mut self, part: &Value, depth: usize) -> Types {
        if let Some(&types) = self.seen.get(&ptr::from_ref(part)) {
            return types;
        } else if !part.is_object() || depth == MAX_DEPTH {
            return ANY;
        }
        // A reference back to this part finds this.
        self.seen.insert(part, ANY);
        let list = |key: &str| part[key].as_array().into_iter().flatten();
        let union = |a: Types, b: Types| a | b;

        let declared = list("type").chain(part.get("type").filter(|name| name.is_string())).map(named).fold(0, union);
        let listed = list("enum").chain(part.get("const")).map(type_of).fold(0, union);
        // A keyword that is absent, or that contradicts those before it, narrows nothing.
        let narrow = |types: Types, by: Types| if types & by == 0 { types } else { types & by };
        let mut types = narrow(narrow(ANY, declared), listed);
        for key in ["anyOf", "oneOf"] {
            types = narrow(types, list(key).map(|part| self.types(part, depth + 1)).fold(0, union));
        }
        for part in list("allOf").chain(self.target(part)) {
            types = narrow(types, self.types(part, depth + 1));
        }
        // Clients often leave `null` out of a nullable `enum`, or use OpenAPI's keyword.
        types |= if part["nullable"] == true { NULL } else { declared & NULL };
        self.seen.insert(part, types);
        types
    }
}

/// Gemini's clients write the names in capitals.
fn named(name: &Value) -> Types {
    let name = name.as_str().unwrap_or_default();
    NAMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map_or(ANY, |&(_, types)| types)
}

fn type_of(value: &Value) -> Types {
    match value {
        Value::String(_) => STRING,
        Value::Null => NULL,
        Value::Bool(_) => BOOLEAN,
        Value::Number(_) => NUMBER,
        Value::Array(_) => ARRAY,
        Value::Object(_) => OBJECT,
    }
}
