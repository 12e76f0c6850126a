//! Lists: their quotes, their brackets, and the empty one.

use inferkit_envcfg::{Options, Reader};

use crate::common::{env, messages, one};

#[track_caller]
fn assert_items(text: &str, want: &[&str]) {
    assert_eq!(one::<Vec<String>>(text).unwrap().unwrap(), want, "{text:?}");
}

#[test]
fn a_list_is_split_at_commas_however_it_is_quoted() {
    for text in ["a,b", " a , b ", ",a,,b,", "\"a,b\"", "'a', 'b'", "\"a\",b", "a,\n\"\",b\r", "'\"a\",\"b\"'"] {
        assert_items(text, &["a", "b"]);
    }
    assert_items("\" a\",b", &[" a", "b"]);
    assert_items("'tis,it's,'it's',a", &["'tis", "it's", "it's", "a"]);
    assert_items(r#""C:\new\","D:\table""#, &[r"C:\new\", r"D:\table"]);
    assert_items(",", &[]);
}

#[test]
fn brackets_go_if_they_hold_nothing_a_number_a_quote_or_a_comma() {
    for text in [r#"["a", "b"]"#, "['a','b']", "[a, b]", "[\n \"a\",\n \"b\",\n]\r", r#"'["a","b"]'"#, "\" [a,b] \""] {
        assert_items(text, &["a", "b"]);
    }
    for (text, want) in [("[]", &[][..]), ("[ ]", &[]), ("[ -1.5e3 ]", &["-1.5e3"]), (r#"["[DONE]"]"#, &["[DONE]"])] {
        assert_items(text, want);
    }
    assert_items(r#"["]", '[INST', "it's", '"', "a # b"]"#, &["]", "[INST", "it's", "\"", "a # b"]);
    assert_items(r"[[::1]:80, [DONE], C:\new]", &["[::1]:80", "[DONE]", r"C:\new"]);
    assert_eq!(["[0]", "[0, 1_0]"].map(one), [vec![0], vec![0, 10]].map(|list| Ok(Some(list))));
    assert_eq!(one("[[1, 2], [3]]"), Ok(Some(vec![vec![1, 2], vec![3]])));
    assert_eq!(one("[a:1, b:[2]]"), Ok(Some(Options::parse("a:1,b:[2]"))));
}

#[test]
fn other_brackets_are_part_of_an_item() {
    for text in ["[DONE]", "[::1]", "[2001:db8::1]", "[INF]", "[1]x", "[", "]", "[a b]"] {
        assert_items(text, &[text]);
    }
    for text in ["[INST],[/INST]", "[::1],[::2]", "[1],[2]", "[::1]:80,h", "[a,b", "[[a,b]"] {
        assert_items(text, &Vec::from_iter(text.split(',')));
    }
    assert_eq!(one("[1, 2]"), Ok(Some("[1, 2]".to_owned())));
    let (items, _) = env(&[("X", "['a,b']")]).read(|env| env.var("X").verbatim().require::<Vec<String>>());
    assert_eq!(items, ["['a", "b']"]);
}

#[test]
fn a_quoted_comma_is_part_of_its_item_and_the_table_shows_that() {
    for text in [r#"["a,b", ","]"#, "['a,b' , ',']", r#""a,b",",""#] {
        assert_items(text, &["a,b", ","]);
        let (_, report) = env(&[("X", text)]).read(|env| env.var("X").get::<Vec<String>>());
        assert_eq!(report.entries().next().unwrap().value(), Some(r#"["a,b", ","]"#));
    }
    assert_eq!(Options::parse("stop:['a,b',c]").value("stop"), Ok(Some(vec!["a,b".to_owned(), "c".to_owned()])));
}

#[test]
fn in_brackets_an_escape_or_a_stray_quote_is_an_error() {
    for text in [r#"["\n\n"]"#, r#"["a", "b\"c"]"#, r#"["a\",b"]"#, r"['it\'s']", r#"["\u00e9"]"#] {
        assert!(one::<Vec<String>>(text).unwrap_err().contains("escapes are not read"), "{text}");
        assert!(Options::parse(&format!("k:{text}")).value::<Vec<String>>("k").is_err(), "{text}");
    }
    for text in [r#"["a" "b"]"#, r#"["a, b]"#, "['it''s']", r#"[k="a,b"]"#, r#"[{"a":1,"b":2}]"#, r#"["]"#] {
        assert!(one::<Vec<String>>(text).unwrap_err().contains("a quote out of place"), "{text}");
    }
}

#[test]
fn any_items_read_back_from_json_or_are_refused() {
    let mut rng = fastrand::Rng::with_seed(8);
    for _ in 0..3000 {
        let count = rng.usize(..4);
        let mut item =
            || (0..rng.usize(1..5)).map(|_| rng.choice("a1,,[]' #\"\\".as_bytes()).unwrap()).collect::<Vec<_>>();
        let items: Vec<String> =
            (0..count).map(|_| item().into_iter().map(|&byte| char::from(byte)).collect()).collect();
        let text = format!("{items:?}");
        assert_eq!(one(&text).ok(), (!text.contains('\\')).then_some(Some(items)), "{text}");
    }
}

#[test]
fn a_bad_item_is_named_with_its_place() {
    for text in ["0, 1, x", "[0, 1, x]"] {
        let want = format!(r#"X={text:?}: item 3, "x", is not a whole number from 0 to 255"#);
        assert_eq!(one::<Vec<u8>>(text), Err(want));
    }
    assert_eq!(one::<Vec<u8>>("0 1").unwrap_err(), r#"X="0 1" is not a whole number from 0 to 255"#);
}

fn devices(env: &mut Reader<'_>) -> Vec<u8> {
    env.warn_unknown("GPU");
    env.var("GPUS").legacy("OLD").or(vec![0])
}

#[test]
fn an_empty_variable_is_an_empty_list_unless_another_name_has_a_value() {
    for (pairs, want, source, warnings) in [
        (&[][..], &[0][..], None, 0),
        (&[("GPUS", "")], &[], Some("GPUS"), 0),
        (&[("GPUS", " ''\r")], &[], Some("GPUS"), 0),
        (&[("GPUS", ""), ("OLD", "2")], &[2], Some("OLD"), 1),
        (&[("GPUS", "1"), ("OLD", "")], &[1], Some("GPUS"), 0),
        (&[("OLD", "")], &[], Some("OLD"), 1),
        (&[("GPUZ", "")], &[0], None, 1),
    ] {
        let (value, report) = env(pairs).load(devices).unwrap();
        let found = (&value[..], report.entries().next().unwrap().source(), report.diagnostics().len());
        assert_eq!(found, (want, source, warnings), "{pairs:?}");
    }
}

#[test]
fn an_empty_variable_is_still_unset_where_it_is_required_or_the_program_says_so() {
    let (values, report) = env(&[("X", "")]).read(|env| {
        env.var("X").require::<Vec<u8>>();
        (env.var("X").unset_if(str::is_empty).or(vec![7]), env.var("X").or(Options::parse("a:1")))
    });
    assert_eq!(values, (vec![7], Options::parse("a:1")));
    assert!(matches!(&messages(&report)[..], [only] if only.starts_with("X is required but has no value")));
}
