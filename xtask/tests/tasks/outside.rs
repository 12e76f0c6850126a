use std::fs;

use crate::fixture::{Fixture, outcome};

#[test]
fn the_examples_run_from_the_packages_in_one_crate_for_each_layer() {
    let fixture = Fixture::with_generate();
    fixture.replace("crates/generate/README.md", ", 1)", ", inferkit_retry::ONE)");
    // A crate with no features needs no settings for docs.rs.
    fixture.replace("crates/generate/Cargo.toml", "[package.metadata.docs.rs]\nall-features = true", "");
    let messages = fixture.passes("outside");
    // Those of argmax and retry, of generate, and of the facade and the root.
    let passed = messages.lines().filter_map(|line| line.strip_prefix("test result: ok. ")?.split(' ').next());
    assert_eq!(Vec::from_iter(passed), ["2", "1", "2"], "{messages}");
    assert!(messages.contains("dependency block 1 of the root README"), "{messages}");
}

#[test]
fn an_example_that_is_wrong_fails_and_its_crate_is_named() {
    let fixture = Fixture::new();
    fixture.replace("crates/argmax/src/lib.rs", "= 1", "= 2");
    fixture.fails("outside", &["inferkit_argmax (line 1) --- FAILED", "with this manifest"]);
}

#[test]
fn a_no_run_example_is_compiled_and_not_run() {
    let fixture = Fixture::with_generate();
    let needs_a_model = "```rust,no_run\nstd::fs::read(\"Qwen3-8B\").unwrap();\n";
    fixture.replace("crates/generate/README.md", "```rust\n", needs_a_model);
    fixture.write("README.md", &format!("{needs_a_model}```\n{}", fixture.read("README.md")));
    fixture.passes("outside");
    fixture.replace("crates/generate/README.md", "::ONE", "::TWO");
    fixture.fails("outside", &["cannot find value `TWO`"]);
}

#[test]
fn an_example_does_not_get_the_features_that_a_higher_crate_turns_on() {
    let fixture = Fixture::new();
    fixture.replace(
        "crates/inferkit/Cargo.toml",
        "argmax.workspace = true",
        "argmax = { workspace = true, features = ['half'] }",
    );
    fixture.replace("crates/argmax/src/lib.rs", "pub const", "#[cfg(feature = \"half\")]\npub const");
    fixture.fails("outside", &["error: the examples of inferkit-argmax, inferkit-retry, with this manifest"]);
}

#[test]
fn a_dependency_block_that_is_wrong_fails() {
    let fixture = Fixture::new();
    fixture.replace("README.md", "inferkit-retry =", "inferkit-retries =");
    fixture.fails("outside", &["error: dependency block 1 of the root README"]);
}

#[test]
fn leaving_out_the_c_interface_is_a_failure_in_ci() {
    let messages = outcome(Fixture::new().xtask("outside").env("CI", "true"), false);
    assert!(messages.contains("error: CI is set, and the checks of the C interface need"), "{messages}");
}

#[test]
fn everything_that_a_package_lacks_or_should_not_hold_is_named() {
    let fixture = Fixture::new();
    fs::remove_file(fixture.path("crates/argmax/README.md")).unwrap();
    fs::remove_file(fixture.path("crates/argmax/LICENSE-APACHE")).unwrap();
    fixture.write("crates/argmax/LICENSE-MIT", "../../LICENSE-MIT");
    fixture.replace("crates/retry/Cargo.toml", "keywords = ['llm']", "");
    fixture.replace("crates/argmax/Cargo.toml", "all-features = true", "");
    fixture.write("crates/inferkit/copy.json", &fixture.read("benches/data/rows.json"));
    fs::write(fixture.path("crates/inferkit/row.f32"), (-1.0_f32).to_le_bytes()).unwrap();
    fixture.fails(
        "outside",
        &[
            "inferkit-argmax has no README.md",
            "inferkit-argmax has no copy of LICENSE-APACHE",
            "inferkit-argmax has no copy of LICENSE-MIT",
            "inferkit-retry has 0 keywords",
            "inferkit-argmax has no `all-features = true`",
            "inferkit holds copy.json",
            "inferkit holds row.f32",
        ],
    );
}
