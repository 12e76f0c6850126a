use crate::fixture::Fixture;

#[test]
fn the_highest_version_tag_is_checked_for_the_crates_that_it_had() {
    let fixture = Fixture::with_generate();
    fixture.git("tag v0.9.0");
    fixture.git("tag v0.10.0 HEAD~");
    fixture.git("tag vendored");
    fixture.passes("api");
    let call = "semver-checks --all-features --baseline-rev v0.10.0 \
                --package inferkit-argmax --package inferkit-retry --package inferkit";
    assert_eq!(fixture.log("calls").last().unwrap(), call);

    fixture.fail_on(Some("--baseline-rev"));
    fixture.fails("api", &["the API check against v0.10.0 failed"]);
}

#[test]
fn with_no_tag_it_says_so_and_passes_without_the_tool() {
    let fixture = Fixture::new();
    fixture.fail_on(Some("semver-checks"));
    assert!(fixture.passes("api").contains("has no version tag, so there is no API to compare with"));
}
