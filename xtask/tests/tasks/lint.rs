use crate::fixture::{Fixture, outcome};

#[test]
fn each_crate_is_checked_alone_with_no_feature_each_and_all() {
    let fixture = Fixture::new();
    fixture.passes("lint");
    let calls = fixture.log("calls");
    for (features, has_tests_and_docs) in
        [("--no-default-features", true), ("--no-default-features --features half", false), ("--all-features", true)]
    {
        let selection = format!("--quiet --locked --package inferkit-argmax {features}");
        for (call, is_made) in [
            (format!("clippy {selection} -- -D warnings"), true),
            (format!("clippy {selection} --all-targets -- -D warnings"), has_tests_and_docs),
            (format!("doc {selection} --no-deps"), has_tests_and_docs),
        ] {
            assert_eq!(calls.contains(&call), is_made, "{call:?} in {calls:#?}");
        }
    }
}

#[test]
fn only_the_all_flag_turns_on_every_feature_of_the_workspace() {
    let fixture = Fixture::new();
    fixture.replace("docs/Cargo.toml", "publish = false", "publish = false\n[features]\nlive = []");
    fixture.fail_on(Some("--package inferkit-manual --all-features"));
    fixture.passes("lint");
    fixture.fails("lint --all", &["--package inferkit-manual --all-features"]);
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
fn generate_may_depend_on_the_crates_below_it_and_on_no_other() {
    let fixture = Fixture::with_generate();
    fixture.passes("lint");
    let above =
        "[dev-dependencies]\ninferkit.path = '../inferkit'\ninferkit-manual.path = '../../docs'\n[dependencies]";
    fixture.replace("crates/generate/Cargo.toml", "[dependencies]", above);
    fixture.fails("lint", &["inferkit-generate depends on inferkit;", "inferkit-generate depends on inferkit-manual;"]);
}

#[test]
fn a_dependency_that_is_unused_or_used_only_by_tests_fails() {
    let fixture = Fixture::new();
    fixture.fail_on(Some("--with-metadata"));
    fixture.fails("lint", &["`cargo-machete --with-metadata"]);
    fixture.fail_on(Some("-D unused_crate_dependencies"));
    fixture.fails("lint", &["should be a dev-dependency"]);
    fixture.fail_on(None);
    fixture.replace("Cargo.toml", "[workspace.dependencies]", "[workspace.dependencies]\nroot = '1'");
    fixture.fails("lint", &["no package uses root from [workspace.dependencies]"]);
}

#[test]
fn the_alias_fails_on_a_stale_lock_and_does_not_repair_it() {
    let fixture = Fixture::new();
    fixture.write(".cargo/config.toml", include_str!("../../../.cargo/config.toml"));
    fixture.write("crates/xtask/Cargo.toml", "[package]\nname = 'xtask'\nedition = '2024'\n");
    fixture.write("crates/xtask/src/main.rs", "fn main() {}");
    let stale = fixture.read("Cargo.lock");
    assert!(outcome(&mut fixture.cargo("xtask lint"), false).contains("--locked was passed"));
    assert_eq!(fixture.read("Cargo.lock"), stale);
}
