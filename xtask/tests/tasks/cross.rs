use crate::fixture::{Fixture, outcome};

/// A workspace whose oldest Rust nobody has, so that `msrv` cannot run.
fn without_its_oldest_rust() -> Fixture {
    let fixture = Fixture::new();
    fixture.replace("crates/inferkit/Cargo.toml", "1.85", "1.999");
    fixture
}

#[test]
fn a_check_that_cannot_run_is_named_with_what_to_install() {
    let fixture = without_its_oldest_rust();
    fixture.write("listed-tests", "the_bits_are_as_recorded: test\n");
    let output = fixture.xtask("cross").output().unwrap();
    let messages = String::from_utf8_lossy(&output.stderr);
    assert!(messages.contains("msrv: Rust 1.999 is missing: run `rustup toolchain install 1.999`"), "{messages}");
    // What else can run depends on the machine. If nothing can, that is a failure.
    assert_eq!(output.status.success(), messages.contains("cross passed: "), "{messages}");
    assert_eq!(output.status.success(), messages.contains("cross SKIPPED:"), "{messages}");
}

#[test]
fn skipping_is_a_failure_in_ci_and_for_a_named_check() {
    let fixture = without_its_oldest_rust();
    assert!(outcome(fixture.xtask("cross").env("CI", "true"), false).contains("cannot run here\n  msrv: "));
    fixture.fails("cross msrv", &["cannot run here\n  msrv: "]);
}

#[test]
fn a_misspelt_check_or_package_is_refused() {
    let fixture = Fixture::new();
    fixture.fails("cross noen", &["\"noen\" is not a check; they are msrv, neon"]);
    fixture.fails("cross --package argmax", &["no package named \"argmax\""]);
}

#[test]
fn an_emulated_check_fails_if_the_digest_has_no_test() {
    let fixture = Fixture::new();
    let messages = outcome(&mut fixture.xtask("cross sse4"), false);
    if !messages.contains("cannot run here") {
        assert!(messages.contains("the `digest` of inferkit-argmax has no test on this platform"), "{messages}");
        fixture.write("listed-tests", "the_bits_are_as_recorded: test\n");
        fixture.passes("cross sse4");
    }
}
