//! What is allocated, mostly for a megabyte of awkward text. Quadratic work on such text would not finish.

use inferkit_envcfg::{Cached, Env, Options, Reader, Report};

const MEGABYTE: usize = 1 << 20;

/// Reads a megabyte of what `make` gives, and checks that it allocates no more a byte than a sixteenth of that does.
fn scales(make: impl Fn(usize) -> Env, read: fn(&mut Reader<'_>)) -> Report {
    let measure = |size: usize| {
        let (env, mut report) = (make(size), None);
        let bytes = allocation_counter::measure(|| report = Some(env.read(read).1)).bytes_total;
        (bytes, report.unwrap())
    };
    let ((small, _), (large, report)) = (measure(MEGABYTE / 16), measure(MEGABYTE));
    assert!(large <= 2 * 16 * small && large <= 200 * MEGABYTE as u64, "{small} bytes grew to {large}");
    assert!(report.to_string().lines().all(|line| line.len() < 2000));
    report
}

fn repeated(piece: &str) -> impl Fn(usize) -> Env {
    move |size| Env::from_iter([("X", piece.repeat(size / piece.len()))])
}

/// Distinct items, which no map or set can merge.
fn numbered(size: usize) -> Env {
    Env::from_iter([("X", (0..size / 16).map(|i| format!("{i:07}:{i:07},")).collect::<String>())])
}

#[test]
fn numbers_and_lists_scale() {
    for piece in ["9", "1_", "\"", "1e"] {
        assert!(scales(repeated(piece), |env| _ = env.var("X").get::<u64>()).check().is_err());
    }
    assert!(scales(repeated("9"), |env| _ = env.var("X").get::<f64>()).check().is_err());
    assert!(scales(repeated("\u{a0}"), |env| _ = env.var("X").get::<u64>()).check().is_ok());
    assert!(scales(repeated("'12345',"), |env| _ = env.var("X").get::<Vec<u16>>()).check().is_ok());
    for piece in ["'a,", "[\"a,", "x://me:pw@db,", "x://a:b "] {
        assert!(scales(repeated(piece), |env| _ = env.var("X").get::<Vec<u16>>()).check().is_err());
    }
}

#[test]
fn option_lists_scale_however_their_brackets_fall() {
    for piece in ["[", "]", "key:[1,", "a:[[1],", "key=value;", "key:value,"] {
        assert!(scales(repeated(piece), |env| _ = env.var("X").get::<Options>()).diagnostics().len() <= 101);
    }
    assert!(
        scales(repeated("x;x;x;x;x;x;x;x,"), |env| _ = env.var("X").get::<Vec<Options>>()).diagnostics().len() <= 101
    );
    assert_eq!(scales(numbered, |env| _ = env.var("X").get::<Options>()).diagnostics(), []);
}

#[test]
fn deep_brackets_need_no_stack() {
    let nested = "[".repeat(MEGABYTE / 2) + &"]".repeat(MEGABYTE / 2);
    let inner: Options = Options::parse(&format!("a:{nested}")).value("a").unwrap().unwrap();
    assert_eq!(inner.ignored(), [&nested[1..MEGABYTE - 1]]);
}

#[test]
fn suggestions_scale_with_long_names_and_with_many() {
    let read = |env: &mut Reader<'_>| {
        env.warn_unknown("APP_");
        env.var("APP_MAX_STEPS").get::<u8>();
        env.var(&format!("APP_{}", "B".repeat(5000))).get::<u8>();
    };
    let long = scales(|size| Env::from_iter([(format!("APP_{}", "A".repeat(size)), "1")]), read);
    assert_eq!(long.diagnostics().len(), 1);
    let many = scales(|size| (0..size / 64).map(|i| (format!("APP_MAX_STEPS{i:050}"), "1")).collect(), read);
    assert_eq!(many.diagnostics().len(), MEGABYTE / 64);
}

#[test]
fn messages_that_repeat_the_value_scale() {
    let echoed = scales(repeated("\u{1b}abc"), |env| _ = env.var("X").parse(|text| Err::<u8, _>(text.to_owned())));
    assert!(echoed.check().is_err());
    let redacted = scales(repeated("a"), |env| {
        let secret: String = env.var("X").secret().require();
        env.warn("X", secret.repeat(2));
    });
    assert_eq!(redacted.diagnostics()[0].to_string(), "X: (secret)…");
}

#[test]
fn a_secret_of_many_separators_scales() {
    for piece in ["\n", "a;[", "  ,"] {
        let env = repeated(piece)(MEGABYTE / 16);
        let allocated = allocation_counter::measure(|| _ = env.read(|env| env.var("X").secret().get::<String>()));
        assert!(allocated.bytes_total < 8 * MEGABYTE as u64, "{allocated:?}");
    }
}

#[test]
fn a_large_secret_takes_a_few_copies_of_itself_and_is_still_found() {
    for (lengths, separator) in [(1..5, ','), (64..65, '\n')] {
        let (mut rng, mut secret) = (fastrand::Rng::with_seed(9), String::new());
        while secret.len() < MEGABYTE / 4 {
            secret.extend((0..rng.usize(lengths.clone())).map(|_| rng.alphanumeric()).chain([separator]));
        }
        let env = Env::from_iter([("KEYS", format!("{secret}hunter2")), ("URL", "hunter2".to_owned())]);
        let allocated = allocation_counter::measure(|| {
            let (_, report) = env.read(|env| ["KEYS", "URL"].map(|name| env.var(name).get::<String>()));
            assert!(report.entries().all(|entry| entry.value().is_none()));
        });
        assert!(allocated.bytes_max < 12 * secret.len() as u64, "{allocated:?}");
    }
}

#[test]
fn many_secrets_and_many_messages_scale() {
    const COUNT: usize = 10_000;
    let key = |index: usize| format!("{:x}", index * 7919 + 0x1000_0000);
    let env: Env = (0..COUNT).map(|index| (format!("KEY_{index}"), format!("k{}", key(index)))).collect();
    let mut report = None;
    let allocated = allocation_counter::measure(|| {
        let read = |env: &mut Reader<'_>| {
            for name in (0..COUNT).map(|index| format!("KEY_{index}")) {
                let key: String = env.var(&name).secret().require();
                env.warn(&name, format_args!("{key} is old"));
            }
        };
        report = Some(env.read(read).1);
    });
    assert!(allocated.bytes_total < 10_000 * COUNT as u64, "{allocated:?}");
    let report = report.unwrap();
    assert_eq!(report.diagnostics().iter().filter(|it| it.to_string().ends_with(": (secret) is old")).count(), COUNT);
}

#[test]
fn a_filled_cache_allocates_nothing() {
    let cached = Cached::new(|| 7);
    cached.get();
    assert_eq!(allocation_counter::measure(|| assert_eq!(*cached.get(), 7)).count_total, 0);
}
