//! The password of a URL, in a variable that is not a secret.

use inferkit_envcfg::Options;

use crate::common::{env, everything, messages};

fn shown(text: &str) -> String {
    let (value, report) = env(&[("X", text)]).load(|env| env.var("X").public().require::<String>()).unwrap();
    assert_eq!(value, text);
    report.entries().next().unwrap().value().unwrap().to_owned()
}

#[test]
fn a_password_is_hidden_where_it_stands_whatever_it_holds() {
    for password in ["postgres", "x", "1234", "p@ss", "p/w", "p#w", "p@s/s#w?d:", "12#a", "99999/a", "a b", "[é,\"]"] {
        for shape in [
            "postgres://postgres:%@db/postgres",
            "redis://:%@[::1]:6379/0",
            "jdbc:mysql://me@corp.invalid:%@db:3306?ssl=1",
            "http://h:80,amqp://a:%@h1,amqp://b:%@h2,hf://org/model@main",
            r#"{"db":"pg://u:%@db"}"#,
        ] {
            assert_eq!(shown(&shape.replace('%', password)), shape.replace('%', "(secret)"), "{password}");
        }
    }
}

#[test]
fn a_user_with_no_password_is_hidden() {
    for shape in ["https://%@hub", "https://%:@hub", "https://%@hub:8443/model@main", "ssh://%@[::1]:22/a@b"] {
        assert_eq!(shown(&shape.replace('%', "tok_7391")), shape.replace('%', "(secret)"));
    }
}

#[test]
fn what_is_no_password_stays() {
    for text in [
        "hf://org/model@main",
        "oci://registry:5000/model@sha256:ab12",
        "http://host:8080?mail=me@corp",
        "http://host?at=1:2@3",
        "http://[::1]:8000/a@b",
        "http://[fe80::1]/a@b",
        "file:///C:/me@corp",
        "http://host:80,me@corp",
        "url:http://host,mail:me@corp",
        "http://host:80: refused, so ask me@corp",
        "Use http://host:port, or ask me@corp",
        "redis://:@host",
        "git@host:org/model",
        "10-12@1000",
    ] {
        assert_eq!(shown(text), text);
    }
}

#[test]
fn no_part_of_the_report_has_the_password_or_a_fragment_of_it() {
    for password in ["JQXZ", "JQ,XZ", "JQ;X=Z", "J@Q/X#Z", "JQ,X:Z,[Q", &"JQXZ".repeat(200)] {
        let url = format!("pg://me:{password}@db");
        let options = format!("url:{url},k=1");
        let (error, report) = env(&[("A", &url), ("B", &options), ("C", &format!("{url} # old"))]).read(|env| {
            env.var("A").get::<Vec<String>>();
            env.var("A").get::<Vec<u8>>();
            env.var("A").one_of(1, &[("a", 1)]);
            env.var("A").parse(|text| Err::<(), _>(format!("cannot reach {text:?}")));
            env.var("A").parse(|text| Err::<(), _>(format!("{:.30} is bad", text.split([',', '@']).next().unwrap())));
            env.var("C").get::<String>();
            env.var("D").doc(&format!("Such as {url}")).or(vec![url.clone()]);
            env.var("E").one_of(1, &[(&url, 1)]);
            env.var("F").parse_or_text(&url, str::parse::<u8>);
            env.var("G").or(Options::parse(&options));
            env.warn("A", format_args!("{password} is weak"));
            env.var("B").require::<Options>().value::<u8>("url").unwrap_err()
        });
        let printed = format!("{} {error}", everything(&report));
        assert!(!printed.contains(['J', 'Q', 'X', 'Z']) && printed.contains("pg://me:(secret)@db"), "{printed}");
    }
}

#[test]
fn a_password_leaves_no_holes_in_other_values_nor_in_its_own_url() {
    let (_, report) =
        env(&[("A", "postgres://app:postgres@db"), ("B", "pg://me:llama@db"), ("C", "llama-3")]).read(|env| {
            env.var("A").parse(|text| Err::<(), _>(format!("postgres refuses {text}")));
            ["B", "C"].map(|name| env.var(name).get::<String>())
        });
    assert!(messages(&report)[0].ends_with("postgres refuses postgres://app:(secret)@db"), "{report}");
    assert_eq!(report.entries().last().unwrap().value(), Some("llama-3"));
}
