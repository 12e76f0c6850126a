//! The table, the Markdown reference, and how both show other people's text.

use std::path::PathBuf;

use inferkit_envcfg::{Env, Reader};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::common::{env, jumble, messages, one};

fn of_every_kind(env: &mut Reader<'_>) {
    env.var("STEPS").legacy("N").legacy("COUNT").doc("Most steps\n    to run").or(500);
    env.var("FAST").or(false);
    env.var("SCALE").or(1e-30);
    env.var("MODEL").doc("A folder, or APP_HUB's name").require::<PathBuf>();
    env.var("PROMPT").verbatim().or(String::new());
    env.var("SEED").get::<u8>();
    env.var("LIMIT").get::<u8>();
    env.var("TRACE").doc("Trace").is_set();
    env.var("KEY").secret().get::<String>();
}

#[test]
fn the_table_gives_each_value_in_force_and_its_source_and_then_the_diagnostics() {
    let pairs = [("N", "1_0"), ("FAST", "Yes"), ("SCALE", "x"), ("PROMPT", "Hi\n"), ("LIMIT", "x"), ("KEY", "k")];
    assert_eq!(
        env(&pairs).read(of_every_kind).1.to_string(),
        r#"Setting  From                 Value
STEPS    N                    10
FAST     environment          true
SCALE    invalid, so default  1e-30
MODEL    unset                (required)
PROMPT   environment          "Hi\n"
SEED     unset                (none)
LIMIT    invalid              (none)
TRACE    default              off
KEY      environment          (secret)
warning: N is an old name for STEPS; use the new one
error: SCALE="x" is not a number such as 0.5 or 1e-3, within ±1e308
error: MODEL is required but is not set; it takes a path
error: LIMIT="x" is not a whole number from 0 to 255"#
    );
}

#[test]
fn the_reference_is_the_same_in_any_environment() {
    let want = r#"| Name     | Default  | Description |
| -------- | -------- | ----------- |
| `STEPS`  | `500`    | Most steps to run (formerly `N`, `COUNT`) |
| `FAST`   | `false`  |  |
| `SCALE`  | `1e-30`  |  |
| `MODEL`  | required | A folder, or APP_HUB's name |
| `PROMPT` | `""`     |  |
| `SEED`   | unset    |  |
| `LIMIT`  | unset    |  |
| `TRACE`  | off      | Trace (any value turns it on) |
| `KEY`    | unset    | (secret) |
"#;
    for env in [Env::default(), env(&[("N", "1"), ("FAST", "x"), ("MODEL", "m"), ("TRACE", "1"), ("KEY", "k")])] {
        assert_eq!(env.read(of_every_kind).1.markdown(), want);
    }
}

#[test]
fn the_readme_shows_real_output() {
    let load = |pairs: &[(&str, &str)]| {
        env(pairs).load(|env| {
            env.warn_unknown("APP_");
            env.var("APP_MAX_BATCH").doc("Most requests in a batch").or(64_u32);
            env.var("APP_DEVICES").legacy("GPUS").doc("GPUs to use").or(vec![0_u8]);
            env.var("APP_TOKEN").doc("Key for the model hub").get::<String>();
        })
    };
    let (_, report) = load(&[("GPUS", "0,1"), ("APP_TOKEN", "hunter2"), ("APP_MAX_BTACH", "8")]).unwrap();
    let error = load(&[("APP_MAX_BATCH", "8k"), ("APP_DEVICES", "0,x")]).unwrap_err();
    for output in [report.to_string(), report.markdown(), format!("Error: {error:?}")] {
        assert!(include_str!("../../README.md").contains(&format!("```text\n{}\n```", output.trim_end())), "{output}");
    }
}

#[test]
fn a_value_in_the_table_is_quoted_only_where_it_could_mislead() {
    for (text, want) in [
        (r"C:\models\模型", r"C:\models\模型"),
        ("नमस्ते", "नमस्ते"),
        ("a b", r#""a b""#),
        ("(secret)", r#""(secret)""#),
        ("a\nKEY  default  1", r#""a\nKEY  default  1""#),
        ("\u{1b}[2J\u{9b}\u{202e}\u{200b}", r#""\u{1b}[2J\u{9b}\u{202e}\u{200b}""#),
    ] {
        let (_, report) = env(&[("X", text)]).read(|env| env.var("X").get::<String>());
        assert_eq!(report.to_string(), format!("Setting  From         Value\nX        environment  {want}"));
    }
}

#[test]
fn a_message_escapes_what_a_terminal_would_obey() {
    let (_, report) = env(&[("X", "\u{1b}[2J"), ("X_\n\u{202e}", "1")]).read(|env| {
        env.warn_unknown("X_");
        env.var("X").parse(|text| Err::<u8, _>(format!("\"{text}\"\nat C:\\")));
        env.warn("\r", "it's\u{7}");
    });
    assert_eq!(
        messages(&report),
        [
            r#"X="\u{1b}[2J" is not valid: "\u{1b}[2J"\nat C:\"#,
            r#""\r": it's\u{7}"#,
            r#""X_\n\u{202e}" is set, but nothing reads it"#,
        ]
    );
}

#[test]
fn a_long_value_is_cut_between_characters() {
    let start = |count: usize| one::<u8>(&"é".repeat(count)).unwrap_err().split(' ').next().unwrap().to_owned();
    assert_eq!(start(64), format!("X=\"{}\"", "é".repeat(64)));
    assert_eq!(start(65), format!("X=\"{}…\"", "é".repeat(64)));
    let (_, report) = env(&[("X", &"é".repeat(300))]).read(|env| env.var("X").get::<String>());
    assert!(report.to_string().ends_with(&format!(" {}…", "é".repeat(256))));
}

/// The text of each cell as a reader sees it. Any markup but a code span is a failure.
fn rendered(markdown: &str) -> Vec<String> {
    let mut cells = Vec::new();
    for event in
        Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH)
    {
        match event {
            Event::Start(Tag::TableCell) => cells.push(String::new()),
            Event::Text(text) | Event::Code(text) => cells.last_mut().unwrap().push_str(&text),
            Event::Start(Tag::Table(_) | Tag::TableHead | Tag::TableRow) => {}
            Event::End(TagEnd::Table | TagEnd::TableHead | TagEnd::TableRow | TagEnd::TableCell) => {}
            other => panic!("{other:?} in\n{markdown}"),
        }
    }
    cells
}

#[test]
fn any_text_stays_text_in_the_reference() {
    let text = "a é 1 | | \\ \\ ` `` * _ _ ~~ [ ]( ) ! <b> < > &amp; $ # - \" \n \r \u{1b}";
    let pieces: Vec<_> = text.split(' ').chain([" "]).map(str::as_bytes).collect();
    let mut rng = fastrand::Rng::with_seed(4);
    for _ in 0..3000 {
        let text = String::from_utf8(jumble(&mut rng, &pieces, 8)).unwrap();
        let (_, report) = Env::default().read(|env| env.var(&text).doc(&text).or(text.clone()));
        let cells = rendered(&report.markdown());
        let doc = text.split_whitespace().collect::<Vec<_>>().join(" ").replace('\u{1b}', "\\u{1b}");
        assert_eq!((cells.len(), &cells[5]), (6, &doc), "{text:?}");
        assert!(cells[3..5].iter().all(|cell| *cell == text || *cell == format!("{text:?}")), "{text:?} {cells:?}");
    }
}

#[test]
fn an_errors_debug_is_its_message() {
    let error =
        env(&[("A", "x"), ("B", "y")]).read(|env| (env.var("A").or(1), env.var("B").or(1))).1.check().unwrap_err();
    assert_eq!([format!("{error:?}"), format!("{error:#?}")], [0; 2].map(|_| error.to_string()));
}

#[test]
fn entries_give_each_settings_source_and_value_in_use() {
    let pairs = [("SET", "a\tb"), ("OLD", "1_0"), ("BAD", "x"), ("KEY", "hunter2"), ("COPY", "hunter2"), ("ON", "")];
    let (_, report) = env(&pairs).read(|env| {
        env.var("SET").get::<String>();
        env.var("NEW").legacy("OLD").or(1);
        env.var("BAD").or(2);
        env.var("BAD").or(3);
        env.var("NONE").require::<u8>();
        env.var("KEY").secret().get::<String>();
        env.var("PIN").secret().or(7391);
        env.var("COPY").get::<String>();
        env.var("URL").or("hunter2@hub".to_owned());
        (env.var("ON").is_set(), env.var("OFF").is_set())
    });
    assert_eq!(
        Vec::from_iter(report.entries().map(|entry| (entry.name(), entry.source(), entry.value()))),
        [
            ("SET", Some("SET"), Some("a\tb")),
            ("NEW", Some("OLD"), Some("10")),
            ("BAD", None, Some("2")),
            ("NONE", None, None),
            ("KEY", Some("KEY"), None),
            ("PIN", None, None),
            ("COPY", Some("COPY"), None),
            ("URL", None, Some("(secret)@hub")),
            ("ON", Some("ON"), Some("on")),
            ("OFF", None, Some("off")),
        ]
    );
}
