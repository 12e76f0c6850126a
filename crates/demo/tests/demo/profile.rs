//! Profiling windows, the trace and perf.

use std::fs;
use std::path::Path;

use serde_json::Value;
use tempfile::TempDir;

use crate::run::{closed_pipe, demo, fails, greedy, succeeds};

/// How many spans of the step, the model, the sampler and the output the folder's trace has.
pub(crate) fn spans(folder: &Path) -> [usize; 4] {
    let trace: Value = serde_json::from_slice(&fs::read(folder.join("trace.json")).unwrap()).unwrap();
    let events = trace["traceEvents"].as_array().unwrap();
    ["step", "forward", "pick", "write"].map(|name| events.iter().filter(|event| event["name"] == name).count())
}

#[test]
fn a_profile_shows_with_nothing_else_set() {
    let printed = succeeds(&mut demo(&[("PROFILE", "3-5")]));
    printed.reports("Profiled steps (3-5): 1 capture,").reports("12 spans").reports("p99");
    assert_eq!(printed.out, greedy()[0].1);
    succeeds(&mut demo(&[])).omits("rofiled");
}

#[test]
fn a_window_that_is_never_reached_is_pointed_out() {
    succeeds(&mut demo(&[("PROFILE", "32-")])).reports("Nothing was profiled").reports("the last step was 31");
}

#[test]
fn the_trace_holds_the_profiled_steps() {
    let folder = TempDir::new().unwrap();
    for (profile, captures, steps) in [("3-5", 1, 3), ("0,30-", 2, 3), ("1@10", 4, 4), ("", 1, 32)] {
        let printed = succeeds(demo(&[("PROFILE", profile), ("TRACE", "trace.json")]).current_dir(&folder));
        printed.reports(&format!("): {captures} capture")).reports(r#"The trace is in "trace.json""#);
        assert_eq!(spans(folder.path()), [steps; 4], "{profile}");
    }
}

#[test]
fn a_closed_pipe_still_leaves_the_trace() {
    let folder = TempDir::new().unwrap();
    succeeds(demo(&[("TRACE", "trace.json")]).current_dir(&folder).stdout(closed_pipe()));
    assert_eq!(spans(folder.path()), [1; 4]);
}

#[test]
fn a_trace_that_cannot_be_written_fails_before_the_text() {
    let folder = TempDir::new().unwrap();
    let printed = fails(demo(&[("TRACE", "missing/trace.json")]).current_dir(&folder));
    printed.reports(r#"cannot write the trace to "missing/trace.json""#);
}

#[cfg(target_os = "linux")]
mod perf {
    use std::io::{self, Write};
    use std::process::Command;

    use tempfile::TempDir;

    use crate::run::{DEMO, command, demo, fails, greedy, succeeds};

    fn fifos() -> TempDir {
        let folder = TempDir::new().unwrap();
        succeeds(Command::new("mkfifo").args(["ctl", "ack"]).current_dir(&folder));
        folder
    }

    #[test]
    fn it_is_switched_on_for_each_window() {
        let folder = fifos();
        let record = || {
            let mut perf = command("perf");
            perf.args("record -N -B --no-bpf-event -e cpu-clock -o perf.data".split(' ')).current_dir(&folder);
            perf
        };
        if !record().arg("true").output().is_ok_and(|output| output.status.success()) {
            assert!(std::env::var_os("CI").is_none(), "CI is set, so perf must be installed and able to record");
            // The test harness would capture `eprintln!`.
            return io::stderr().write_all(b"SKIPPED a test of the demo: perf is missing or cannot record\n").unwrap();
        }
        let settings = [("INFERKIT_PROFILE", "3-5,9"), ("INFERKIT_PERF", "fifo:ctl,ack")];
        let printed = succeeds(record().args(["-D", "-1", "--control", "fifo:ctl,ack", "--", DEMO]).envs(settings));
        assert_eq!(printed.reports("2 captures").reports("with perf on").out, greedy()[0].1);
        assert_eq!(printed.err.matches("Events enabled").count(), 2, "{}", printed.err);
    }

    #[test]
    fn its_absence_is_an_error() {
        let folder = fifos();
        fails(demo(&[("PERF", "ctl,ack")]).current_dir(&folder)).reports("no perf has");
        fails(demo(&[("PERF", "ctl,other")]).current_dir(&folder)).reports(r#"cannot use "other" as a FIFO"#);
    }
}
