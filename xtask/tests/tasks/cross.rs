use crate::fixture::{Fixture, outcome};

/// A workspace whose oldest Rust nobody has, so that `msrv` cannot run.
fn without_its_oldest_rust() -> Fixture {
    let fixture = Fixture::new();
    fixture.replace("crates/inferkit/Cargo.toml", "1.85", "1.999");
    fixture
}

#[test]
fn a_check_that_cannot_run_is_skipped_with_what_to_install_unless_none_can() {
    let (fixture, words) = (without_its_oldest_rust(), "cross --package inferkit-manual");
    let missing = "\n  msrv: Rust 1.999 is missing: run `rustup toolchain install 1.999`";
    fixture.fails(words, &[&format!("these checks cannot run here{missing}")]);

    fixture.add_target("x86_64-apple-darwin");
    let messages = fixture.passes(words);
    assert!(
        messages.contains("cross passed: macos (") && messages.contains(&format!("SKIPPED:{missing}")),
        "{messages}"
    );
}

#[test]
fn skipping_is_a_failure_in_ci_and_for_a_named_check() {
    let fixture = without_its_oldest_rust();
    fixture.add_target("x86_64-apple-darwin");
    let in_ci = outcome(fixture.xtask("cross --package inferkit-manual").env("CI", "true"), false);
    assert!(in_ci.contains("cannot run here\n  msrv: "), "{in_ci}");
    fixture.fails("cross msrv macos", &["cannot run here\n  msrv: "]);
}

#[test]
fn bare_metal_gets_only_the_crates_and_the_features_that_do_without_std() {
    let fixture = Fixture::with_generate();
    let features = "[features]\nstd = []\nargmax = []\ngenerate = ['std']\nchat = ['generate']\n[dependencies]";
    fixture.replace("crates/inferkit/Cargo.toml", "[dependencies]", features);
    fixture.add_target("thumbv7em-none-eabihf");
    fixture.passes("cross no-std");
    let builds = Vec::from_iter(fixture.log("calls").into_iter().filter(|call| call.starts_with("build ")));
    let [argmax, facade] = &builds[..] else { panic!("{builds:#?}") };
    assert!(argmax.contains("--package inferkit-argmax ") && facade.ends_with("--features argmax"), "{builds:#?}");
}

#[test]
fn a_misspelt_check_or_package_is_refused() {
    let fixture = Fixture::new();
    fixture.fails("cross noen", &["\"noen\" is not a check; they are msrv, neon"]);
    fixture.fails("cross --package argmax", &["no package named \"argmax\""]);
}

/// The mock stands in for qemu, so this needs no emulator.
#[test]
#[cfg_attr(not(all(target_arch = "x86_64", target_os = "linux")), ignore = "`cross sse4` needs x86-64 Linux")]
fn an_emulated_check_runs_argmax_alone_and_fails_if_the_digest_has_no_test() {
    let fixture = Fixture::new();
    let write_tests = |code: &str| fixture.write("crates/argmax/tests/argmax.rs", code);
    fixture.write("crates/retry/tests/retry.rs", "#[test] fn is_not_emulated() { panic!() }");
    fixture.write("crates/argmax/src/lib.rs", "#[test] fn nor_is_a_unit_test() { panic!() }");
    write_tests("");
    fixture.fails("cross sse4", &["the `digest` of inferkit-argmax has no test on this platform"]);

    write_tests("mod digest { #[test] fn bits() {} } #[test] fn draws_pass_a_chi_squared_test() { panic!() }");
    assert!(fixture.passes("cross sse4").contains("test digest::bits ... ok"));
    assert!(fixture.log("calls").iter().any(|call| call.starts_with("-cpu Nehalem")));

    write_tests("#[test] fn wrong() { panic!() }");
    fixture.fails("cross sse4", &["test wrong ... FAILED", "error: check sse4"]);
}

#[test]
#[cfg_attr(not(all(target_arch = "x86_64", target_os = "linux")), ignore = "`cross scalar` needs x86-64 Linux")]
fn the_scalar_check_builds_argmax_without_std_or_a_baseline_of_vectors() {
    let fixture = Fixture::new();
    fixture.replace("crates/argmax/Cargo.toml", "[features]", "[features]\ndefault = ['std']\nsampler = []");
    let is_bare = r#"cfg!(all(feature = "sampler", not(feature = "std"), not(target_feature = "fxsr")))"#;
    let test = format!("mod digest {{ #[test] fn bits() {{ assert!({is_bare}) }} }}");
    fixture.write("crates/argmax/tests/argmax.rs", &test);
    assert!(fixture.passes("cross scalar").contains("test digest::bits ... ok"));
}
