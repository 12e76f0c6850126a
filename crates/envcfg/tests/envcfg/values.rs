//! The syntax of each type.

#[path = "../properties/values.rs"]
mod property;

use std::path::PathBuf;

use crate::common::{env, jumble, messages, one};

#[test]
fn padding_from_shells_and_files_comes_off() {
    for text in ["8", " 8\t", "8\r", "8\r\n", "\u{feff}8", "\u{a0}8\u{3000}", "\"8\"", "'8'", "\u{feff} \" 8 \"\r"] {
        assert_eq!(one(text), Ok(Some(8_u8)), "{text:?}");
    }
}

#[test]
fn what_is_empty_once_cleaned_is_unset() {
    for text in ["", " ", "\r", "\u{feff}", "\"\"", " ''\n"] {
        assert_eq!(one::<u8>(text), Ok(None), "{text:?}");
        assert_eq!(one::<String>(text), Ok(None), "{text:?}");
    }
}

#[test]
fn text_loses_one_pair_of_matching_quotes_and_no_more() {
    for (text, want) in [
        ("\" a \"", " a "),
        ("'\"a\"'", "\"a\""),
        ("\"\"a\"\"", "\"a\""),
        ("\"a'", "\"a'"),
        ("\"", "\""),
        ("'it's'", "it's"),
        (r#""{"a":"b","c":"d"}""#, r#"{"a":"b","c":"d"}"#),
        (r#""a", "b""#, r#""a", "b""#),
        (r"C:\new\table", r"C:\new\table"),
        ("'a # b'", "a # b"),
    ] {
        assert_eq!(one(text), Ok(Some(want.to_owned())), "{text:?}");
        assert_eq!(one(text), Ok(Some(PathBuf::from(want))), "{text:?}");
    }
}

#[test]
fn verbatim_gives_the_default_only_where_the_variable_is_unset() {
    for text in ["", " ", "\"a\"\r", "\u{feff}"] {
        assert_eq!(env(&[("X", text)]).read(|env| env.var("X").verbatim().or("default".to_owned())).0, text);
    }
    assert_eq!(env(&[]).read(|env| env.var("X").verbatim().or("default".to_owned())).0, "default");
    for text in ["", " 8"] {
        assert!(env(&[("X", text)]).read(|env| env.var("X").verbatim().get::<u8>()).1.check().is_err());
    }
    let (items, _) = env(&[("X", "'a', b")]).read(|env| env.var("X").verbatim().require::<Vec<String>>());
    assert_eq!(items, ["'a'", "b"]);
}

#[test]
fn booleans_take_twelve_words_in_any_letter_case() {
    for (words, want) in [("1 true t yes y on", true), ("0 false f no n off", false)] {
        for word in words.split(' ') {
            assert_eq!((one(word), one(&word.to_uppercase())), (Ok(Some(want)), Ok(Some(want))), "{word}");
        }
    }
    for text in ["2", "-1", "enabled", "tru", "1.0", "true false"] {
        assert_eq!(one::<bool>(text), Err(format!("X={text:?} is not one of true, yes, on, 1, false, no, off or 0")));
    }
}

#[test]
fn integers_take_a_sign_and_underscores_between_digits() {
    for (text, want) in [("+5", 5), ("-5", -5), ("1_000_000", 1_000_000), ("-1_0", -10), ("010", 10)] {
        assert_eq!(one(text), Ok(Some(want)), "{text}");
    }
}

#[test]
fn an_integer_with_an_exponent_is_read_exactly() {
    for (text, want) in [
        ("8.388608e+06", 8_388_608),
        ("129e6", 129_000_000),
        ("-1.50E1", -15),
        ("+1_000e-3", 1),
        (".5e1", 5),
        ("0.00012e005", 12),
        ("-0.0e99999999999999999999", 0),
        ("9.007199254740993e+15", (1 << 53) + 1),
        ("-9.223372036854775808e18", i64::MIN),
    ] {
        assert_eq!(one(text), Ok(Some(want)), "{text}");
    }
    assert_eq!(one("3.40282366920938463463374607431768211455e38"), Ok(Some(u128::MAX)));
    assert_eq!(one("1e+06, 2e0"), Ok(Some(vec![1_000_000, 2])));
}

#[test]
fn an_exponent_that_gives_a_fraction_or_an_overflow_is_an_error() {
    let fractions =
        ["1.5e0", "1e-1", "1.0000000000000000000001e6", "1.5e-9223372036854775808", "1e-99999999999999999999"];
    let overflows = ["4.294967296e9", "-1e0", "1e39", "10e9223372036854775807", "1e99999999999999999999"];
    let malformed = ["e5", ".e5", "1e", "0e", "1e+", "1e1e1", "1e1.0", "1e 3", "1.2.3e9", "--1e1", "1e+-1", "1_e3"];
    for text in fractions.into_iter().chain(overflows).chain(malformed) {
        assert_eq!(one::<u32>(text), Err(format!("X={text:?} is not a whole number from 0 to 4294967295")));
    }
}

#[test]
fn a_comment_from_an_env_file_is_an_error_that_says_to_quote_a_real_hash() {
    for text in [
        "# set this first",
        " #later",
        "small ## models",
        "a # was: a,old",
        "small # or large\r",
        "small\t#or large",
        "small #",
        "\"small\" # or \"large\"",
        "it's # Bob's",
        "a,b, # 2 more",
    ] {
        let (value, report) = env(&[("X", text)]).read(|env| env.var("X").get::<String>());
        assert!(value.is_none() && report.check().unwrap_err().to_string().contains("quote"), "{text:?}");
        assert!(matches!(&messages(&report)[..], [only] if only.contains("# comment")), "{text:?}");
        assert_eq!(env(&[("X", text)]).read(|env| env.var("X").verbatim().get::<String>()).1.diagnostics(), []);
    }
    let (_, report) =
        env(&[("A", "a # b"), ("B", "a # b"), ("C", "a:1 # b"), ("D", "# b"), ("E", "# b")]).read(|env| {
            env.var("A").get::<PathBuf>();
            env.var("B").parse(|_| -> Result<u8, u8> { panic!("a parser sees no comment") });
            env.var("C").get::<inferkit_envcfg::Options>();
            env.var("D").secret().get::<Vec<String>>();
            env.var("E").get::<u8>();
        });
    assert_eq!(report.check().unwrap_err().to_string().matches("quote the value").count(), 5);
}

#[test]
fn a_hash_that_is_meant_is_no_comment() {
    let quoted = ["'a # b'", "\"# it's\"\r", r#"{"stop": "a # b"}"#, "### Human:", " ## a # b"];
    for text in
        ["#general", "page#top", "#", "###", "C# 12", "#a, #b", "issue #42", "# Title\nText"].iter().chain(&quoted)
    {
        assert_eq!(env(&[("X", text)]).read(|env| env.var("X").get::<String>()).1.diagnostics(), [], "{text:?}");
    }
}

#[test]
fn what_is_nearly_an_integer_is_an_error_that_gives_the_range() {
    let near = ["1,000", "1.5", "1.01", "8k", "0x10", "1 0", "_1", "1_", "1__0", "+_1", "+", "-1", "４", "4(x2)"];
    for text in near.into_iter().chain(["4294967296"]) {
        assert_eq!(one::<u32>(text), Err(format!("X={text:?} is not a whole number from 0 to 4294967295")));
    }
}

#[test]
fn every_integer_type_reads_up_to_its_limits() {
    macro_rules! limits {
        ($($integer:ty)*) => {$(
            for limit in [<$integer>::MIN, <$integer>::MAX] {
                assert_eq!(one(&limit.to_string()), Ok(Some(limit)));
            }
            assert!(one::<$integer>(&format!("{}0", <$integer>::MAX)).is_err());
        )*};
    }
    limits!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
}

#[test]
fn floats_take_infinity_but_not_nan_or_overflow() {
    for (text, want) in [("0.7", 0.7), (".5", 0.5), ("1e+06", 1e6), ("+1_000.5", 1000.5), ("-Inf", f32::NEG_INFINITY)] {
        assert_eq!(one(text), Ok(Some(want)), "{text}");
    }
    for text in ["nan", "-NaN", "0,7", "1e39", "-1e39", "1_.5", "70%"] {
        assert_eq!(one::<f32>(text), Err(format!("X={text:?} is not a number such as 0.5 or 1e-3, within ±1e38")));
    }
    assert_eq!(one("1e39"), Ok(Some(1e39_f64)));
}

#[test]
fn an_error_names_what_likely_delivered_the_value() {
    for (text, cause) in
        [("8 # most", "comment"), ("\"8\"\t# most", "comment"), ("$(N)", "expanded"), ("${N}", "expanded")]
    {
        assert!(one::<u8>(text).unwrap_err().contains(cause), "{text}");
    }
    assert!(one::<u8>("$5").unwrap_err().ends_with("255"));
    assert!(one::<u8>("tcp://10.0.0.7:80").unwrap_err().ends_with("255"), "the name does not end in _PORT");
    for address in ["tcp://10.0.0.7:80", "udp://10.0.0.7:53", "sctp://[fd00::7]:9"] {
        let (_, report) = env(&[("A_PORT", address), ("B_PORT", address)])
            .read(|env| (env.var("A_PORT").or(80_u16), env.var("B_PORT").parse(str::parse::<std::num::NonZeroU16>)));
        assert_eq!(report.check().unwrap_err().to_string().matches("Kubernetes").count(), 2);
    }
}

#[test]
fn any_number_reads_back_from_its_own_text() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let (integer, float) = (rng.i64(..) >> rng.u32(..64), f64::from_bits(rng.u64(..)));
        assert_eq!(one(&integer.to_string()), Ok(Some(integer)));
        assert_eq!(one(&format!("{integer:e}")), Ok(Some(integer)));
        assert_eq!(one(&format!("{float:e}")).ok(), (!float.is_nan()).then_some(Some(float)));
        let list: Vec<u16> = (0..rng.usize(1..6)).map(|_| rng.u16(..)).collect();
        assert_eq!(one(format!("{list:?}").trim_matches(['[', ']'])), Ok(Some(list)));
    }
}

#[test]
fn any_bytes_give_a_value_or_a_printable_error() {
    let text = "0|1|9|_|+|-|.|e|,|:|[|]|\"|'| |\r|\n|\u{feff}|\u{a0}|\u{1b}|\u{202e}|é|on|inf|nan|tcp://|$|#|\\|`";
    let pieces: Vec<&[u8]> = text.split('|').map(str::as_bytes).chain([&b"\xff"[..], b"\xc3", b"|"]).collect();
    let mut rng = fastrand::Rng::with_seed(2);
    for _ in 0..1000 {
        property::check(&jumble(&mut rng, &pieces, 6));
    }
}

#[test]
fn a_whole_number_may_end_in_one_or_two_decimal_zeros() {
    assert_eq!(one("12.0, -12.00, '+1_000.0', 0.0, 10.0"), Ok(Some(vec![12, -12, 1000, 0, 10])));
    assert_eq!(one("18446744073709551615.0"), Ok(Some(u64::MAX)));
    for text in ["256.0", "1.", ".0", "-.0", "1.0.0", "1.000.00", "1.0000", "1.10", "1_.0", "1,0"] {
        assert_eq!(one::<u8>(text), Err(format!("X={text:?} is not a whole number from 0 to 255")));
    }
    assert!(
        one::<u32>("1.000")
            .unwrap_err()
            .ends_with("(the point could be decimal or mark thousands, so write digits alone)")
    );
}
