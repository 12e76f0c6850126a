use std::fs;

use crate::fixture::Fixture;

#[test]
fn the_examples_run_from_the_packages_and_from_git() {
    let messages = Fixture::new().passes("outside");
    // Three crates' READMEs and the root's, each in two ways.
    assert_eq!(messages.matches("1 passed; 0 failed").count(), 8, "{messages}");
    assert!(messages.contains("dependency block 1 of the root README"), "{messages}");
}

#[test]
fn an_example_that_is_wrong_fails() {
    let fixture = Fixture::new();
    fixture.replace("crates/argmax/src/lib.rs", "= 1", "= 2");
    fixture.fails("outside", &["the README of inferkit-argmax, from the packages, with this manifest"]);
}

#[test]
fn everything_that_a_package_lacks_or_should_not_hold_is_named() {
    let fixture = Fixture::new();
    fs::remove_file(fixture.path("crates/argmax/README.md")).unwrap();
    fs::remove_file(fixture.path("crates/argmax/LICENSE-APACHE")).unwrap();
    fixture.write("crates/argmax/LICENSE-MIT", "../../LICENSE-MIT");
    fixture.replace("crates/retry/Cargo.toml", "keywords = ['llm']", "");
    fixture.replace("crates/retry/Cargo.toml", "all-features = true", "");
    fixture.write("crates/inferkit/copy.json", &fixture.read("benches/data/rows.json"));
    fs::write(fixture.path("crates/inferkit/row.f32"), (-1.0_f32).to_le_bytes()).unwrap();
    fixture.fails(
        "outside",
        &[
            "inferkit-argmax has no README.md",
            "inferkit-argmax has no copy of LICENSE-APACHE",
            "inferkit-argmax has no copy of LICENSE-MIT",
            "inferkit-retry has 0 keywords",
            "inferkit-retry has no `all-features = true`",
            "inferkit holds copy.json",
            "inferkit holds row.f32",
        ],
    );
}
