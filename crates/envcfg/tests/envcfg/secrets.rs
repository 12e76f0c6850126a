//! A secret's value appears in nothing that the crate writes.

#[path = "../properties/secrets.rs"]
mod property;

use std::path::PathBuf;

use inferkit_envcfg::{Cached, Options, Reader, Var};

use crate::common::{env, everything, messages};

/// Every way to read a variable.
const READS: [fn(Var<'_>); 13] = [
    |var| _ = var.get::<String>(),
    |var| _ = var.get::<PathBuf>(),
    |var| _ = var.get::<bool>(),
    |var| _ = var.require::<u32>(),
    |var| _ = var.get::<f64>(),
    |var| _ = var.get::<Vec<u32>>(),
    |var| _ = var.get::<Options>(),
    |var| _ = var.get::<Vec<Options>>(),
    |var| _ = var.parse(|text| Ok::<_, u8>(text.len())),
    |var| _ = var.parse(|text| Err::<u8, _>(format!("{} is wrong", text.to_uppercase()))),
    |var| _ = var.is_set(),
    |var| _ = var.parse_or_text("7391x", str::parse::<u32>),
    |var| _ = var.one_of(1, &[("7391", 1), ("pw7391", 2)]),
];

const VALUES: [&str; 8] =
    ["pw7391", "7391", "'7391'\r", "1,7391,7391x", "a:7391,b=7391,7391", "k:[7391", "tcp://7391:7391", "$7391 # 7391"];

fn hides_every_value(read: impl Fn(&mut Reader<'_>, fn(Var<'_>))) {
    for (value, name) in VALUES.into_iter().flat_map(|value| [(value, "KEY_PORT"), (value, "OLD")]) {
        for finish in READS {
            let printed = everything(&env(&[(name, value)]).read(|env| read(env, finish)).1);
            assert!(!printed.contains("7391"), "{printed}");
        }
    }
}

#[test]
fn no_way_of_reading_shows_a_secret() {
    hides_every_value(|env, finish| finish(env.var("KEY_PORT").secret().legacy("OLD")));
    hides_every_value(|env, finish| finish(env.var("KEY_PORT").legacy("OLD").verbatim().secret()));
}

#[test]
fn one_secret_read_hides_the_variable_in_the_others() {
    hides_every_value(|env, finish| {
        finish(env.var("OLD"));
        finish(env.var("KEY_PORT"));
        env.var("KEY_PORT").legacy("OLD").secret().get::<String>();
        finish(env.var("OTHER").legacy("OLD"));
    });
}

/// Whether the variable `name` is hidden after `read`.
fn is_hidden(name: &str, read: impl FnOnce(&mut Reader<'_>) -> u32) -> bool {
    !everything(&env(&[(name, "7391")]).read(read).1).contains("7391")
}

#[test]
fn a_name_or_a_legacy_name_can_make_a_secret() {
    let secret = "HF_TOKEN TOKEN hf_token api-key app.Keys AWS_CREDENTIALS CLIENTSECRET PGPASSWORD db_passwd MyApiKey";
    let plain = "MAX_TOKENS TOKENIZER TOKEN_LIMIT MONKEY HOTKEYS KEY_PATH SECRET_NAME PASSWORD_FILE SUBTOKEN PWD é";
    for (names, want) in [(secret, true), (plain, false)] {
        for name in names.split(' ') {
            assert_eq!(is_hidden(name, |env| env.var(name).or(0)), want, "{name}");
            assert_eq!(is_hidden("NEW", |env| env.var("NEW").legacy(name).or(0)), want, "{name}");
            assert_eq!(is_hidden("OTHER", |env| env.var(name).or(7391)), want, "{name}");
            assert!(!is_hidden(name, |env| env.var("NEW").public().legacy(name).or(0)), "{name}");
        }
    }
}

#[test]
fn a_secret_read_wins_over_a_public_one() {
    assert!(is_hidden("X", |env| env.var("X").secret().public().or(0)));
    assert!(is_hidden("X", |env| env.var("X").public().secret().or(0)));
    assert!(is_hidden("X", |env| env.var("X").public().or(0) + env.var("X").secret().or(0)));
    assert!(is_hidden("KEY", |env| env.var("KEY").or(0) + env.var("KEY").public().or(0)));
}

#[test]
fn a_secrets_error_still_says_what_would_be_valid() {
    let (_, report) = env(&[("PIN", "x"), ("PINS", "1,x"), ("CONF", "a:1,b=2"), ("URL", "x"), ("A_PORT", "tcp://h:1")])
        .read(|env| {
            env.var("PIN").secret().get::<u8>();
            env.var("PINS").secret().get::<Vec<u8>>();
            env.var("CONF").secret().get::<Options>();
            env.var("URL").secret().parse(str::parse::<u8>);
            env.var("A_PORT").secret().get::<u16>();
        });
    let messages = messages(&report);
    assert_eq!(
        messages[..4],
        [
            "PIN (a secret) is not a whole number from 0 to 255",
            "PINS (a secret): item 2 is not a whole number from 0 to 255",
            "CONF (a secret): item 2 is ignored because it is not key:value",
            "URL (a secret) is not valid",
        ]
    );
    assert!(messages[4].contains("Kubernetes") && !messages[4].contains("tcp"), "{}", messages[4]);
}

#[test]
fn a_secrets_default_is_hidden_too() {
    let (values, report) = env(&[("B", "x")])
        .read(|env| (env.var("A").secret().or(7391), env.var("B").secret().parse_or(7391, str::parse)));
    assert_eq!(values, (7391, 7391));
    assert!(!everything(&report).contains("7391"));
    assert!(report.markdown().contains("| `A`  | (secret) |"), "{}", report.markdown());
}

#[test]
fn a_secret_is_taken_out_of_the_callers_own_message() {
    for (value, message, want) in [
        ("'hunter2'\r", "hunter2 is too short", "(secret) is too short"),
        ("hunter2", "see https://me:hunter2hunter2@host", "see https://me:(secret)@host"),
        ("a\"b\\c", r#""a\"b\\c" is wrong"#, r#""(secret)" is wrong"#),
        ("'key-1, key-2'", "key-2 has expired", "(secret) has expired"),
        ("user:me,password:hunter2", "hunter2 is weak", "(secret) is weak"),
        ("x", "x exceeds the maximum", "(secret) exceeds the maximum"),
    ] {
        let (_, report) = env(&[("KEY", value)]).read(|env| {
            env.warn("OTHER", message);
            env.var("KEY").secret().get::<String>();
            env.reject("KEY", message);
        });
        assert_eq!(messages(&report), [format!("OTHER: {want}"), format!("KEY: {want}")]);
    }
    let (_, report) = env(&[("PIN", "+0_7391")]).read(|env| {
        let pin = env.var("PIN").secret().or(0);
        env.reject("PIN", format_args!("{pin} is odd"));
    });
    assert_eq!(messages(&report), ["PIN: (secret) is odd"]);
}

#[test]
fn cutting_a_long_message_leaves_no_start_of_a_secret() {
    for padding in 390..402 {
        let (_, report) = env(&[("KEY", "zzzzzzzz")]).read(|env| {
            let key: String = env.var("KEY").secret().require();
            env.warn("KEY", "é".repeat(padding) + &key);
        });
        assert!(!messages(&report)[0].contains('z'), "{padding}");
    }
}

#[test]
fn a_secret_option_list_stays_secret_after_the_reading() {
    let (options, _) =
        env(&[("CONF", "pin:7391x,inner:[pin:7391x],7391")]).read(|env| env.var("CONF").secret().require::<Options>());
    let inner: Options = options.value("inner").unwrap().unwrap();
    for options in [options, inner] {
        let error = options.value::<u8>("pin").unwrap_err();
        assert_eq!(error.to_string(), "CONF option pin (a secret) is not a whole number from 0 to 255");
        assert!(!format!("{options:?} {error:?}").contains("7391"));
        assert_eq!(options.get("pin"), Some("7391x"));
    }
}

#[test]
fn debug_and_unknown_names_show_no_value_secret_or_not() {
    let env = env(&[("APP_KEY", "7391"), ("APP_KYE", "7391")]);
    let (during, report) = env.read(|env| {
        env.warn_unknown("APP_");
        env.var("APP_KEY").secret().get::<u8>();
        let var = format!("{:?}", env.var("APP_KEY"));
        format!("{env:?} {var}")
    });
    let cached = Cached::new(|| 7391);
    assert_eq!(*cached.get(), 7391);
    let printed = format!("{env:?} {during} {cached:?} {}", everything(&report));
    assert!(printed.contains("APP_KYE") && !printed.contains("7391"), "{printed}");
}

#[test]
fn reports_of_different_secrets_are_equal() {
    let report = |value: &str| env(&[("KEY", value)]).read(|env| env.var("KEY").secret().get::<String>()).1;
    assert_eq!(report("a"), report("a much longer one"));
}

/// The warning `message` beside the secret `value`.
fn redacted(value: &str, message: &str) -> String {
    let (_, report) = env(&[("KEY", value)]).read(|env| {
        env.warn("X", message);
        env.var("KEY").secret().verbatim().get::<String>();
    });
    messages(&report)[0]["X: ".len()..].to_owned()
}

#[test]
fn each_part_of_a_secret_is_redacted_at_any_depth() {
    for value in [
        "keys:[hunter2,swordfish]",
        "a:[b:[c:'hunter2']]",
        "a:b:c:hunter2",
        "hunter2:alice",
        "user=me;password=hunter2",
        r#"{"key": "hunter2"}"#,
        "https://me:hunter2@hub",
        "hunter2 # the key",
    ] {
        assert_eq!(redacted(value, "see https://xhunter2x"), "see https://x(secret)x", "{value}");
    }
    assert_eq!(redacted(r"a\b\c", r"a\\b\\c, a\\\\b\\\\c"), "(secret), (secret)");
    assert_eq!(redacted("a:[+0_7391,1.50,2e4]", "7391, 1.5 or 20000.0"), "(secret), (secret) or (secret)");
}

#[test]
fn twelve_bytes_in_a_row_from_a_secret_are_redacted() {
    let key = "sk-0123456789abcdefghij";
    assert_eq!(redacted(key, &format!("\"{}…\" is bad", &key[..12])), "\"(secret)…\" is bad");
    assert_eq!(redacted(key, &format!("ends in {}", &key[5..])), "ends in (secret)");
    assert_eq!(redacted(key, &key[..11]), &key[..11]);
}

#[test]
fn a_secret_is_redacted_from_everything_about_other_variables() {
    let pairs = [("URL", "https://hunter2@hub"), ("COPY", "hunter2"), ("IDS", "1,hunter2"), ("CONF", "k=hunter2")];
    let (_, report) = env(&[&pairs[..], &[("HOST", "hub"), ("KEY", "hunter2")]].concat()).read(|env| {
        env.var("URL").get::<String>();
        env.var("COPY").get::<String>();
        env.var("IDS").get::<Vec<u8>>();
        env.var("CONF").get::<Options>();
        env.var("HOST").parse(|host| Err::<(), _>(format!("no route to hunter2@{host}")));
        env.var("MIRROR").doc("Uses hunter2").or("hunter2@mirror".to_owned());
        env.var("KEY").secret().get::<String>();
    });
    assert_eq!(
        messages(&report),
        [
            r#"IDS="1,(secret)": item 2, "(secret)", is not a whole number from 0 to 255"#,
            r#"CONF="k=(secret)" is ignored because it is not key:value; write "k:(secret)""#,
            r#"HOST="hub" is not valid: no route to (secret)@hub"#,
        ]
    );
    assert!(report.to_string().contains("https://(secret)@hub\nCOPY     environment  (secret)\n"), "{report}");
    assert!(!everything(&report).contains("hunter2"));
}

#[test]
fn what_is_common_in_a_secret_leaves_other_values_alone() {
    let pairs = [("KEY", "user:me,ssl:true,tries:1"), ("GPUS", "0,1"), ("FAST", "true"), ("DIR", "/home/user")];
    let (_, report) = env(&pairs).read(|env| {
        env.var("KEY").secret().get::<Options>();
        env.warn("KEY", "1 of 10 users");
        ["GPUS", "FAST", "DIR"].map(|name| env.var(name).get::<String>())
    });
    assert_eq!(messages(&report), ["KEY: (secret) of 10 users"]);
    assert_eq!(report.to_string().matches("(secret)").count(), 2, "{report}");
}

#[test]
fn secrecy_spreads_along_a_chain_of_legacy_names() {
    for secret in ["A", "B", "C", "D"] {
        let (_, report) = env(&[("A", "x"), ("D", "y")]).read(|env| {
            env.var("A").legacy("B").get::<u8>();
            env.var("D").legacy("C").get::<u8>();
            env.var(secret).secret().get::<String>();
            env.var("B").legacy("C").get::<u8>();
        });
        let want = ["A", "D"].map(|name| format!("{name} (a secret) is not a whole number from 0 to 255"));
        assert_eq!(messages(&report), want);
    }
}

#[test]
fn a_list_read_earlier_or_given_as_the_default_is_secret_too() {
    let (errors, _) = env(&[("CONF", "pin:7391x")]).read(|env| {
        let earlier: Options = env.var("CONF").require();
        env.var("NEW").legacy("CONF").secret().get::<String>();
        let default = env.var("UNSET").secret().or(vec![Options::parse("pin:7391x")]).remove(0);
        [earlier, default].map(|options| options.value::<u8>("pin").unwrap_err().to_string())
    });
    assert_eq!(
        errors,
        ["CONF ", ""].map(|it| format!("{it}option pin (a secret) is not a whole number from 0 to 255"))
    );
}

#[test]
fn a_lists_debug_shows_only_counts() {
    let options = Options::parse("7391:7391,pin:7391,7391");
    assert_eq!(format!("{options:?}"), "Options { keys: 2, ignored: 1 }");
    assert_eq!(format!("{:?}", options.iter()), "OptionsIter { len: 2, .. }");
}

#[test]
fn no_program_of_reads_shows_a_secret() {
    let mut rng = fastrand::Rng::with_seed(5);
    for _ in 0..600 {
        property::check(&Vec::from_iter((0..rng.usize(20..140)).map(|_| rng.u8(..))));
    }
}

/// Up to 11 characters, of which about half are from `punctuation`. The ends are letters that no message has.
fn short_password(rng: &mut fastrand::Rng, punctuation: &str) -> String {
    let mut pick = |from: &str| rng.choice(Vec::from_iter(from.chars())).unwrap();
    let middle: String = (0..9).map(|at| pick(if at % 2 == 0 { punctuation } else { "JQXZ" })).collect();
    format!("J{}Q", &middle[..rng.usize(2..=9)])
}

#[test]
fn a_short_item_is_hidden_whatever_punctuation_it_holds() {
    let mut rng = fastrand::Rng::with_seed(6);
    for _ in 0..300 {
        let password = short_password(&mut rng, ",;[]{}:=@ ");
        for shape in
            ["first,%,last", "user:bob;pw:%", "k:[a:1,b:[  '%'  ]]", r#"{"pw": "%"}"#, "pg://me:%@db", "a\r\n%\r\nb"]
        {
            let (_, report) = env(&[("KEY", &shape.replace('%', &password))]).read(|env| {
                env.var("KEY").secret().get::<String>();
                env.var("URL").or(format!("x{password}x"))
            });
            assert!(report.to_string().ends_with(" x(secret)x"), "{password} in {shape}: {report}");
        }
    }
}

#[test]
fn a_password_of_letters_in_a_url_is_not_taken_for_a_key() {
    assert_eq!(redacted("pg://me:swordfish@db", "xswordfishx"), "x(secret)x");
}

#[test]
fn no_fragment_is_left_when_a_list_that_holds_a_secret_is_split_corrected_or_reprinted() {
    let mut rng = fastrand::Rng::with_seed(7);
    for _ in 0..150 {
        let password = short_password(&mut rng, ",,;;[]:= '");
        for shape in ["%", "a:1,%", "k:%,b=2", "1, x%x ,2"] {
            let list = shape.replace('%', &password);
            let (_, report) =
                env(&[("KEY", &password), ("A", &list), ("B", &list), ("C", &list), ("D", &list)]).read(|env| {
                    env.var("A").get::<Options>();
                    env.var("B").get::<Vec<Options>>();
                    env.var("C").get::<Vec<String>>();
                    env.var("D").get::<Vec<u8>>();
                    env.var("E").or(Options::parse(&list));
                    env.var("KEY").secret().get::<String>();
                });
            let printed = everything(&report);
            assert!(!printed.contains(['J', 'Q', 'X', 'Z']), "{password} in {shape}: {printed}");
        }
    }
}

#[test]
fn a_correction_is_made_after_redaction() {
    let (_, report) = env(&[("KEY", "aHVudGVyMg=="), ("CONF", "aHVudGVyMg==, size=1")]).read(|env| {
        env.var("CONF").get::<Options>();
        env.var("KEY").secret().get::<String>();
    });
    assert_eq!(
        messages(&report),
        [
            r#"CONF="(secret), size=1": item 1, "(secret)", is ignored because it is not key:value"#,
            r#"CONF="(secret), size=1": item 2, "size=1", is ignored because it is not key:value; write "size:1""#,
        ]
    );
}
