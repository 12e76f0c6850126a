//! A request's tools, and the types that their schemas give to unquoted values.

use inferkit_toolcall::{Format, Tools};
use serde_json::{Map, Value, json};

use crate::property::parse;
use crate::rules::read;
use crate::writer::write;

/// What `text` becomes as the argument `a`.
fn typed(parameters: &Value, text: &str) -> Value {
    let tools = Tools::from_json(&json!([{"function": {"name": "f", "parameters": parameters}}]).to_string()).unwrap();
    let [first, others @ ..] = [Format::Qwen3Xml, Format::SeedOss, Format::Glm47, Format::MiniMaxM2]
        .map(|format| parse(format, &tools, &write(format, &[("f", json!({"a": text}))])).calls.remove(0).arguments);
    assert!(others.iter().all(|other| *other == first));
    serde_json::from_str::<Value>(&first).unwrap()["a"].take()
}

#[test]
fn an_unquoted_value_takes_a_type_that_its_schema_allows_or_stays_text() {
    let samples = [
        ("null", json!(null)),
        ("None", json!(null)),
        ("True", json!(true)),
        (" false\n", json!(false)),
        ("12", json!(12)),
        ("3.0", json!(3.0)),
        ("1.5", json!(1.5)),
        ("[1, {}]", json!([1, {}])),
        ("{\"b\": \"<\"}", json!({"b": "<"})),
    ];
    let (string, all) = (json!({"type": "string"}), "null None True false 12 3.0 1.5 [1, {\"b\":");
    for (schema, typed_ones) in [
        (string.clone(), ""),
        (json!({"type": "STRING"}), ""),
        (json!({"type": "integer"}), "12 3.0"),
        (json!({"type": ["number", "boolean"]}), "True false 12 3.0 1.5"),
        (json!({"type": "object"}), "{\"b\":"),
        (json!({"type": "string", "nullable": true}), "null None"),
        (json!({"type": ["string", "null"], "enum": ["12"]}), "null None"),
        (json!({"type": ["string", "integer"], "enum": ["12"]}), ""),
        (json!({"enum": ["None", true]}), "True false"),
        (json!({"const": "12"}), ""),
        (json!({"anyOf": [string, {"type": "array"}]}), "[1,"),
        (json!({"oneOf": [{"$ref": "#/$defs/a~1b"}, {"type": "null"}]}), "null None"),
        (json!({"allOf": [{"$ref": "#/$defs/alias"}]}), ""),
        (json!({"type": "string", "anyOf": [{"format": "date"}, {"format": "time"}]}), ""),
        (json!({"anyOf": [string, {}]}), all),
        (json!({"$ref": "#/properties/a"}), all),
        (json!({"$ref": "other.json#/$defs/alias"}), all),
        (json!({"type": "float"}), all),
        (json!(true), all),
    ] {
        let parameters =
            json!({"properties": {"a": schema}, "$defs": {"a/b": string, "alias": {"$ref": "#/$defs/a~1b"}}});
        for (text, value) in &samples {
            let is_typed = typed_ones.split(' ').any(|word| Some(word) == text.split_whitespace().next());
            assert_eq!(typed(&parameters, text), if is_typed { value.clone() } else { json!(text) }, "{schema} {text}");
        }
        for text in
            ["", " ", "\n\n", "007", "1.", "-", "NaN", "Nonesuch", "1 2", "\"a\"", "[1, 2", "[True]", "{'a': 1}"]
        {
            assert_eq!(typed(&parameters, text), text, "{schema}");
        }
    }
}

#[test]
fn the_parameters_may_be_a_reference() {
    let parameters =
        json!({"$ref": "#/definitions/f", "definitions": {"f": {"properties": {"a": {"type": "string"}}}}});
    assert_eq!(typed(&parameters, "1"), "1");
}

#[test]
fn a_type_that_the_format_states_wins() {
    let arguments = json!({"text": 12, "list": "[1]"});
    for format in [Format::DeepSeekV32, Format::DeepSeekV4, Format::Gemma4] {
        assert_eq!(read(format, &write(format, &[("save", arguments.clone())]))[1][1], arguments);
    }
    for (text, want) in [("\"a\\n\"", "a\n"), ("oops", "oops")] {
        let call = write(Format::DeepSeekV4, &[("save", json!({"text": text}))]).replace("true", "false");
        assert_eq!(read(Format::DeepSeekV4, &call)[1][1]["text"], want);
    }
}

#[test]
fn references_are_read_once_each_and_only_so_deep() {
    for (len, want) in [(30, json!("1")), (20_000, json!(1))] {
        let link = |at: usize| json!({"$ref": format!("#/$defs/{}", at + 1)});
        let mut parts: Map<_, _> =
            (0..len).map(|at| (at.to_string(), json!({"anyOf": [link(at), link(at)]}))).collect();
        parts.insert(len.to_string(), json!({"type": "string"}));
        assert_eq!(typed(&json!({"properties": {"a": link(0)}, "$defs": parts}), "1"), want);
    }
}

#[test]
fn tools_are_known_by_name() {
    let list = r#"[{"function": {"name": "b", "parameters": null}}, {"function": {"name": "a", "parameters": []}},
        {"type": "function", "function": {"name": "b", "parameters": {"properties": []}}}]"#;
    let tools = Tools::from_json(list).unwrap();
    assert_eq!(
        (tools.len(), tools.is_empty(), ["a", "b", "c"].map(|name| tools.contains(name))),
        (2, false, [true, true, false])
    );
    assert!(Tools::default().is_empty() && Tools::from_json("[]").unwrap().is_empty());
}

#[test]
fn a_wrong_list_gets_an_error_that_says_where() {
    let second = |tool: &str| format!(r#"[{{"function": {{"name": "f"}}}}, {tool}]"#);
    for (tools, want) in [
        ("[".into(), "tools is not JSON: EOF while parsing a list at line 1 column 1"),
        ("[".repeat(200), "tools is not JSON: recursion limit exceeded at line 1 column 128"),
        (" ".repeat(9 << 20), "tools must be at most 8 MiB, but is 9437184 bytes"),
        ("{}".into(), "tools must be a list, but is an object"),
        (second("\"f\""), "tools[1] must be an object, but is \"f\""),
        (second(r#"{"type": "custom"}"#), "tools[1].type must be \"function\", but is \"custom\""),
        (second(r#"{"name": "f"}"#), "tools[1].function must be an object with the tool's name, but is missing"),
        (second(r#"{"function": {"name": 7}}"#), "tools[1].function.name must be a string that is not empty, but is 7"),
        (
            second(r#"{"function": {"name": "g", "parameters": "{}"}}"#),
            "tools[1].function.parameters must be an object, but is \"{}\"",
        ),
        (
            second(r#"{"function": {"name": "g", "parameters": {"properties": ["a"]}}}"#),
            "tools[1].function.parameters.properties must be an object, but is a list",
        ),
    ] {
        assert_eq!(Tools::from_json(&tools).unwrap_err().to_string(), want);
    }
}
