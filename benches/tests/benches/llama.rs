//! The benchmarks' comparison with llama.cpp is never left out in silence.

use std::env;
use std::process::Command;

use inferkit_benches::llama::Chain;

#[test]
#[ignore = "the next test runs it, in an environment of its own"]
fn there_is_no_chain() {
    assert!(Chain::new(&[], &[]).is_none());
}

#[test]
fn without_the_library_it_says_that_it_is_skipped_or_in_ci_fails() {
    let mut test = Command::new(env::current_exe().unwrap());
    test.args(["--ignored", "--nocapture", "there_is_no_chain"]).env_remove("LLAMA_CPP_LIB");

    let skipped = test.env_remove("CI").output().unwrap();
    assert!(skipped.status.success() && skipped.stderr.starts_with(b"SKIPPED"), "{skipped:?}");
    let in_ci = test.env("CI", "true").output().unwrap();
    assert_eq!(in_ci.status.success(), !cfg!(target_os = "linux"), "{in_ci:?}");
}
