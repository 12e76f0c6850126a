use crate::fixture::Fixture;

/// Every branch and tag, and every file that differs from the commit.
fn state(fixture: &Fixture) -> [String; 2] {
    [fixture.git("show-ref --head"), fixture.git("status --porcelain")]
}

#[track_caller]
fn refuses(fixture: &Fixture, words: &str, cause: &str) {
    let before = state(fixture);
    fixture.fails(words, &[cause]);
    assert_eq!(state(fixture), before);
    assert_eq!(fixture.log("registry"), [""; 0]);
}

/// A workspace with one change since its release of 0.1.0.
fn released_before() -> Fixture {
    let fixture = Fixture::new();
    fixture.git("tag v0.1.0");
    fixture.replace("CHANGELOG.md", "- Everything.", "- More.\n\n## 0.1.0 - 2026-01-01\n\n- Everything.");
    fixture.commit();
    fixture
}

#[test]
fn a_release_sets_one_version_dates_the_changelog_commits_and_tags() {
    let fixture = Fixture::new();
    fixture.passes("release minor");
    assert_eq!(fixture.read("Cargo.toml").matches("\"0.2.0\"").count(), 3);
    assert_eq!(fixture.read("Cargo.lock").matches("\"0.2.0\"").count(), 4);
    assert!(fixture.read("CHANGELOG.md").contains("## Unreleased\n\n## 0.2.0 - 20"));
    assert_eq!(fixture.git("log --format=%s"), "Release 0.2.0\nChange");
    assert_eq!(fixture.git("describe --dirty"), "v0.2.0");
    assert_eq!(fixture.log("registry"), [""; 0]);

    refuses(&fixture, "release minor", "already released as v0.2.0; add --publish");
    refuses(&fixture, "release patch --publish", "nothing under `## Unreleased`");
}

#[test]
fn the_first_release_may_keep_the_version_and_has_no_api_to_check() {
    let fixture = Fixture::new();
    fixture.fail_on(Some("semver-checks"));
    fixture.passes("release 0.1.0");
    assert_eq!(fixture.git("describe --dirty"), "v0.1.0");
    assert!(fixture.read("CHANGELOG.md").starts_with("# Changelog\n\n## Unreleased\n\n## 0.1.0 - 20"));
}

#[test]
fn a_dry_run_packages_but_changes_nothing_and_needs_no_git_identity() {
    let fixture = Fixture::new();
    fixture.git("config --remove-section user");
    fixture.git("config user.useConfigOnly true");
    let before = state(&fixture);
    let messages = fixture.passes("release patch --dry-run --publish");
    assert!(messages.contains("inferkit 0.1.1 would be published"), "{messages}");
    assert!(fixture.log("calls").iter().any(|call| call.starts_with("package ") && !call.contains("--no-verify")));
    assert_eq!(state(&fixture), before);
    refuses(&fixture, "release patch", "git needs a name and an address");
}

#[test]
fn a_dirty_tree_is_refused() {
    let fixture = Fixture::new();
    fixture.write("notes.txt", "Mine");
    refuses(&fixture, "release patch --dry-run", "?? notes.txt");
    fixture.commit();
    fixture.write("notes.txt", "Still mine");
    refuses(&fixture, "release patch", "M notes.txt");
}

#[test]
fn a_bad_argument_or_version_is_refused_before_any_check() {
    let fixture = released_before();
    refuses(&fixture, "release", "expected <major|minor|patch|X.Y.Z>");
    refuses(&fixture, "release patch --dryrun", "found \"patch --dryrun\"");
    refuses(&fixture, "release 1.0", "\"1.0\" is not major, minor, patch or a version");
    refuses(&fixture, "release 0.0.9", "0.0.9 is below the current version, 0.1.0");
    refuses(&fixture, "release 0.1.0 --publish", "the tag v0.1.0 exists");
    fixture.git("tag --delete v0.1.0");
    refuses(&fixture, "release patch", "run `git fetch --tags`");
    assert!(fixture.log("calls").iter().all(|call| call.starts_with("metadata ")));
}

#[test]
fn a_failure_at_any_step_leaves_the_tree_as_it_was() {
    let fixture = released_before();
    for (step, cause) in [
        ("semver-checks --version", "cargo install --locked cargo-semver-checks"),
        ("fmt --all", "`cargo fmt --all --check`: 101"),
        ("test --workspace", "`cargo test --workspace --locked`: 101"),
        ("--baseline-rev", "the API check against v0.1.0 failed"),
        ("--allow-dirty", "could not package the crates"),
    ] {
        fixture.fail_on(Some(step));
        refuses(&fixture, "release patch --publish", cause);
    }
}

#[test]
fn a_commit_or_a_tag_that_git_refuses_is_undone() {
    for (setting, cause) in [("commit.gpgSign", "`git commit"), ("tag.gpgSign", "`git tag")] {
        let fixture = Fixture::new();
        fixture.git("config gpg.program no-such-program");
        fixture.git(&format!("config {setting} true"));
        refuses(&fixture, "release patch --publish", cause);
    }
}

#[test]
fn a_crate_with_a_version_of_its_own_is_refused() {
    let fixture = Fixture::new();
    fixture.replace("crates/retry/Cargo.toml", "version.workspace = true", "version = '0.1.0'");
    fixture.commit();
    refuses(&fixture, "release patch", "inferkit-retry must have `version.workspace = true`");
}

#[test]
fn the_api_is_checked_at_the_new_version_against_the_last_tag() {
    let fixture = released_before();
    fixture.fail_on(Some("--allow-dirty"));
    fixture.fails("release minor --dry-run", &["could not package"]);
    assert!(fixture.log("calls").iter().any(|call| call.contains("--baseline-rev v0.1.0")));
    assert_eq!(fixture.log("api").last().unwrap(), "0.2.0");
}

#[test]
fn the_same_command_finishes_a_publish_that_the_registry_refused() {
    let fixture = Fixture::new();
    fixture.fail_on(Some("crates-io --package inferkit-retry"));
    fixture.fails("release patch --publish", &["told to fail", "run `cargo xtask release 0.1.1 --publish` again"]);
    assert_eq!(fixture.log("registry"), ["inferkit-argmax@0.1.1"]);
    let released = state(&fixture);

    fixture.fail_on(None);
    fixture.passes("release patch --publish --dry-run");
    assert_eq!(fixture.log("registry"), ["inferkit-argmax@0.1.1"]);

    for again in ["release patch --publish", "release 0.1.1 --publish"] {
        fixture.passes(again);
        assert_eq!(fixture.log("registry"), ["inferkit-argmax@0.1.1", "inferkit-retry@0.1.1", "inferkit@0.1.1"]);
        assert_eq!(state(&fixture), released);
    }
}

#[test]
fn each_crate_is_published_after_those_that_it_depends_on() {
    let fixture = Fixture::with_generate();
    fixture.passes("release minor --publish");
    let order = ["inferkit-argmax@0.2.0", "inferkit-retry@0.2.0", "inferkit-generate@0.2.0", "inferkit@0.2.0"];
    assert_eq!(fixture.log("registry"), order);
}
