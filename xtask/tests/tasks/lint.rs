use crate::fixture::Fixture;

#[test]
fn each_crate_is_checked_alone_with_no_feature_each_and_all() {
    let fixture = Fixture::new();
    fixture.passes("lint");
    let calls = fixture.log("calls");
    for features in ["--no-default-features", "--no-default-features --features half", "--all-features"] {
        let selection = format!("--quiet --locked --package inferkit-argmax {features}");
        for call in [
            format!("clippy {selection} -- -D warnings"),
            format!("clippy {selection} --all-targets -- -D warnings"),
            format!("doc {selection} --no-deps"),
        ] {
            assert!(calls.contains(&call), "no {call:?} in {calls:#?}");
        }
    }
}

#[test]
fn only_the_all_flag_turns_on_every_feature_of_the_workspace() {
    let fixture = Fixture::new();
    fixture.fail_on(Some("--workspace --all-features"));
    fixture.passes("lint");
    fixture.fails("lint --all", &["--workspace --all-features"]);
}

#[test]
fn a_missing_tool_is_named_with_the_way_to_install_it() {
    let fixture = Fixture::new();
    fixture.fail_on(Some("deny --version"));
    fixture.fails("lint", &["`cargo deny` is missing: run `cargo install --locked cargo-deny`"]);
}

#[test]
fn a_crate_may_not_depend_on_a_sibling_even_in_tests() {
    let fixture = Fixture::new();
    fixture.replace(
        "crates/argmax/Cargo.toml",
        "[features]",
        "[dev-dependencies]\ninferkit-retry.workspace = true\n[features]",
    );
    fixture.write("crates/argmax/tests/a.rs", "use inferkit_retry::ONE;");
    fixture.fails("lint", &["inferkit-argmax depends on inferkit-retry"]);
}

#[test]
fn every_kind_of_unused_dependency_is_named_at_once() {
    let fixture = Fixture::new();
    fixture.replace("Cargo.toml", "[workspace.dependencies]", "[workspace.dependencies]\nroot = '1'");
    fixture.replace("fuzz/Cargo.toml", "[workspace]", "[dependencies]\nfuzzer = '1'\n[workspace]");
    fixture.replace(
        "crates/argmax/Cargo.toml",
        "[features]",
        "[dependencies]\nplain = '1'\nmisplaced = '1'\n[dev-dependencies]\ndev = '1'\n\
         [build-dependencies]\nbuild = '1'\n[target.'cfg(windows)'.dependencies]\nwin = '1'\n[features]",
    );
    fixture.write("crates/argmax/src/notes.rs", "//! Unlike plain::Thing.\n// use dev::Thing;\n");
    fixture.write("crates/argmax/tests/a.rs", "use misplaced::Thing;");
    fixture.fails(
        "lint",
        &[
            "no package uses root from [workspace.dependencies]",
            "fuzz does not use its dependency fuzzer",
            "inferkit-argmax does not use its dependency plain",
            "inferkit-argmax does not use its dev-dependency dev",
            "inferkit-argmax does not use its dependency build",
            "inferkit-argmax does not use its dependency win",
            "inferkit-argmax uses misplaced only in tests or examples",
        ],
    );
}

#[test]
fn a_doctest_or_an_included_file_counts_as_a_use() {
    let fixture = Fixture::new();
    fixture.replace(
        "crates/argmax/Cargo.toml",
        "[features]",
        "[dev-dependencies]\nin-readme = '1'\nin-doc = '1'\nalias = { package = 'other', version = '1' }\n[features]",
    );
    fixture.write("crates/argmax/README.md", "```rust\nin_readme::f();\n```\n");
    fixture.write(
        "crates/argmax/src/lib.rs",
        "#![doc = include_str!(\"../README.md\")]\n/// ```\n/// in_doc::f();\n/// ```\n#[path = \"../../../far.rs\"]\nmod far;",
    );
    fixture.write("far.rs", "use alias as _;");
    fixture.passes("lint");
}
