//! The trace, read back from its JSON.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use fastrand::Rng;
use inferkit_timer::{Timers, Trace};
use serde_json::{Value, json};

/// A span as a viewer sees it. Times are in nanoseconds.
#[derive(Debug)]
struct Slice {
    name: String,
    track: String,
    tid: u64,
    start: u64,
    end: u64,
}

fn parse(trace: &Trace) -> Value {
    let mut json = Vec::new();
    trace.write(&mut json).unwrap();
    serde_json::from_slice(&json).unwrap()
}

fn slices(trace: &Trace) -> Vec<Slice> {
    let json = parse(trace);
    let events = |phase: &'static str| json["traceEvents"].as_array().unwrap().iter().filter(move |e| e["ph"] == phase);
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let nanos = |micros: &Value| (micros.as_f64().unwrap() * 1000.0).round() as u64;
    let tracks: HashMap<_, _> = events("M").map(|event| (&event["tid"], &event["args"]["name"])).collect();
    let slice = |event: &Value| Slice {
        name: text(&event["name"]),
        track: text(tracks[&event["tid"]]),
        tid: event["tid"].as_u64().unwrap(),
        start: nanos(&event["ts"]),
        end: nanos(&event["ts"]) + nanos(&event["dur"]),
    };
    events("X").map(slice).collect()
}

fn names(trace: &Trace) -> Vec<String> {
    slices(trace).into_iter().map(|slice| slice.name).collect()
}

/// The trace of a thread that records each name with its start and end in nanoseconds.
fn trace_of(thread: &str, spans: &[(&str, u64, u64)]) -> Trace {
    let (origin, timers) = (Instant::now(), Timers::new());
    timers.start_capture();
    let record = || {
        for &(name, start, end) in spans {
            timers.record(name, origin + Duration::from_nanos(start), Duration::from_nanos(end - start));
        }
    };
    thread::scope(|scope| _ = thread::Builder::new().name(thread.to_owned()).spawn_scoped(scope, record).unwrap());
    timers.take_trace()
}

#[test]
fn it_is_chrome_trace_json_in_microseconds_from_the_earliest_start() {
    let pid = std::process::id();
    let events = json!([
        {"ph": "M", "pid": pid, "tid": 1, "name": "thread_name", "args": {"name": "decode"}},
        {"ph": "X", "pid": pid, "tid": 1, "name": "step", "ts": 0.0, "dur": 9.0},
        {"ph": "X", "pid": pid, "tid": 1, "name": "forward", "ts": 1.5, "dur": 2.007},
    ]);
    let trace = trace_of("decode", &[("forward", 2500, 4507), ("step", 1000, 10_000)]);
    assert_eq!(parse(&trace), json!({"otherData": {"dropped_spans": 0}, "traceEvents": events}));
}

#[test]
fn it_holds_the_spans_during_which_capture_was_on() {
    let timers = Timers::new();
    assert_eq!(parse(&timers.take_trace())["traceEvents"], json!([]));
    timers.stop_capture();
    drop(timers.span("before"));
    let [early, around_one, around_both] = ["early", "around one", "around both"].map(|name| timers.span(name));
    timers.start_capture();
    timers.start_capture();
    drop(early);
    let late = timers.span("late");
    timers.stop_capture();
    let between = timers.span("between");
    timers.stop_capture();
    thread::scope(|scope| _ = scope.spawn(|| drop((late, around_one, between))));
    timers.start_capture();
    drop(timers.span("second capture"));
    timers.stop_capture();
    drop((around_both, timers.span("after")));
    let mut names = names(&timers.take_trace());
    names.sort();
    assert_eq!(names, ["around both", "around one", "early", "late", "second capture"]);
    assert!(timers.take_trace().is_empty());
    assert_eq!(timers.names().len(), 8);
}

#[test]
fn a_span_that_outlives_its_trace_is_in_the_next() {
    let timers = Timers::new();
    timers.start_capture();
    let step = timers.span("step");
    timers.stop_capture();
    assert!(timers.take_trace().is_empty());
    drop(step);
    assert_eq!(names(&timers.take_trace()), ["step"]);
}

#[test]
fn a_span_timed_elsewhere_and_recorded_late_is_kept_if_it_overlaps_a_capture() {
    let timers = Timers::new();
    // More captures than are remembered.
    (0..2000).for_each(|_| (timers.start_capture(), timers.stop_capture()).1);
    // Capture is off at the even moments, and on at the odd ones.
    let moments = [false, true, false, true, false].map(|on| {
        if on {
            timers.start_capture()
        } else {
            timers.stop_capture()
        }
        thread::sleep(Duration::from_millis(1));
        let now = Instant::now();
        thread::sleep(Duration::from_millis(1));
        now
    });
    for (first, last) in (0..5).flat_map(|first| (first..5).map(move |last| (first, last))) {
        timers.record("kernel", moments[first], moments[last] - moments[first]);
        assert_eq!(timers.take_trace().is_empty(), first == last && first % 2 == 0, "{first} to {last}");
    }
    timers.record("kernel", moments[0], Duration::MAX);
    assert_eq!(timers.take_trace().len(), 1);
}

#[test]
fn a_full_trace_keeps_the_first_spans_and_counts_the_rest() {
    let (timers, origin) = (Timers::with_trace_capacity(2), Instant::now());
    timers.start_capture();
    for _ in 0..2 {
        (0..5).for_each(|n| timers.record(&n.to_string(), origin + Duration::from_secs(n), Duration::ZERO));
        let trace = timers.take_trace();
        assert_eq!((trace.dropped(), &parse(&trace)["otherData"]["dropped_spans"]), (3, &json!(3)));
        assert_eq!(names(&trace), ["0", "1"]);
    }
    assert_eq!(timers.latencies("4").unwrap().count(), 2);
}

#[test]
fn each_span_is_kept_or_counted_when_traces_are_taken_meanwhile() {
    let timers = Timers::with_trace_capacity(500);
    timers.start_capture();
    let take = || {
        let trace = timers.take_trace();
        assert!(trace.len() == 500 || (trace.len() < 500 && trace.dropped() == 0), "{trace:?}");
        trace.len() as u64 + trace.dropped()
    };
    let meanwhile: u64 = thread::scope(|scope| {
        let threads = [(); 4].map(|()| scope.spawn(|| (0..10_000).for_each(|_| drop(timers.span("step")))));
        let mut taken = 0;
        while !threads.iter().all(|thread| thread.is_finished()) {
            taken += take();
        }
        taken
    });
    assert_eq!(meanwhile + take(), 40_000);
}

#[test]
fn any_name_of_a_span_or_a_thread_survives() {
    for name in
        ["say \"hi\"", "two\r\nlines\t\u{2028}", r#"back\slash\""#, "\u{1b}[2J\u{202e}", "推論 नमस्ते שלום 🚀", ""]
    {
        let slices = slices(&trace_of(name, &[(name, 0, 1000)]));
        assert_eq!((slices[0].name.as_str(), slices[0].track.as_str()), (name, name));
    }
}

#[test]
fn no_closing_quote_follows_a_backslash_since_perfetto_would_refuse_the_file() {
    for name in [r"\", r"C:\models\", r"\\", r"\\\"] {
        let (trace, mut json) = (trace_of(name, &[(name, 0, 1000)]), Vec::new());
        trace.write(&mut json).unwrap();
        assert!(!String::from_utf8(json).unwrap().contains(r#"\""#));
        assert_eq!(names(&trace), [name]);
    }
}

#[test]
fn names_that_share_a_row_of_the_table_stay_apart() {
    let all: Vec<_> = (0..1100).map(|n| format!("request {n}")).collect();
    let spans: Vec<_> = all.iter().zip(0..).map(|(name, n)| (name.as_str(), 1000 * n, 1000 * n)).collect();
    assert_eq!(names(&trace_of("main", &spans)), all);
}

#[test]
fn every_thread_has_a_track_of_its_own() {
    let timers = Timers::new();
    timers.start_capture();
    for _ in 0..150 {
        thread::scope(|scope| _ = scope.spawn(|| drop(timers.span("work"))));
    }
    let tracks: Vec<_> = slices(&timers.take_trace()).into_iter().map(|slice| (slice.tid, slice.track)).collect();
    assert_eq!(tracks, Vec::from_iter((1..=150).map(|n| (n, format!("thread {n}")))));
}

#[test]
fn steps_stay_on_their_thread_and_spans_that_cross_them_move_aside() {
    let steps = [("forward", 0, 10), ("step", 0, 10), ("step", 10, 20), ("step", 20, 30), ("run", 0, 40)];
    let spans = steps.into_iter().chain([("a", 5, 32), ("b", 15, 35), ("step", 30, 31), ("c", 25, 38)]);
    let spans: Vec<_> = spans.map(|(name, start, end)| (name, 1000 * start, 1000 * end)).collect();
    let slices = slices(&trace_of("main", &spans));
    let on = |track: &str| Vec::from_iter(slices.iter().filter(|s| s.track == track).map(|s| s.name.as_str()));
    assert_eq!(on("main"), ["run", "step", "forward", "step", "step", "step"]);
    assert_eq!([1, 2, 3].map(|n| on(&format!("main (overlap {n})"))), [["a"], ["b"], ["c"]]);
}

#[test]
fn a_side_track_is_used_again_once_it_is_free() {
    let spans: Vec<_> = (0..100).map(|n| ("request", 1000 * n, 1000 * n + 1500)).collect();
    assert!(slices(&trace_of("main", &spans)).iter().map(|slice| slice.tid).eq([1, 2].repeat(50)));
}

#[test]
fn any_spans_all_appear_and_no_two_on_a_track_cross() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..100 {
        // Few distinct times, so that many spans touch, coincide or are empty.
        let (latest, longest) = (rng.u64(1..60), rng.u64(1..30));
        let starts = Vec::from_iter((0..rng.usize(..60)).map(|_| rng.u64(..latest)).chain([0]));
        let mut spans: Vec<_> = starts.iter().map(|&at| ("span", 100 * at, 100 * (at + rng.u64(..longest)))).collect();
        let slices = slices(&trace_of("main", &spans));
        for (a, b) in slices.iter().flat_map(|a| slices.iter().map(move |b| (a, b))) {
            assert!(!(a.tid == b.tid && a.start < b.start && b.start < a.end && a.end < b.end), "{a:?} and {b:?}");
        }
        let mut shown: Vec<_> = slices.iter().map(|slice| ("span", slice.start, slice.end)).collect();
        shown.sort();
        spans.sort();
        assert_eq!(shown, spans);
    }
}

#[test]
fn spans_that_all_cross_each_other_get_a_track_each() {
    let spans: Vec<_> = (0..5000).map(|n| ("request", 100 * n, 100 * (n + 5000))).collect();
    assert!(slices(&trace_of("main", &spans)).iter().map(|slice| slice.tid).eq(1..=5000));
}

#[test]
fn a_failed_write_is_an_error_and_loses_nothing() {
    let trace = trace_of("main", &[("step", 0, 1000)]);
    assert_eq!(trace.write(&mut [0; 20][..]).unwrap_err().kind(), ErrorKind::WriteZero);
    assert_eq!(names(&trace), ["step"]);
}

#[test]
fn each_id_has_a_track_of_its_own_whichever_thread_ran_its_spans() {
    let timers = Timers::new();
    timers.start_capture();
    let request = timers.span("request").id(u64::MAX);
    thread::scope(|scope| _ = scope.spawn(|| drop((timers.span("prefill").id(u64::MAX), timers.span("idle")))));
    drop((timers.span("request").id(0), request));
    let trace = timers.take_trace();
    let mut shown: Vec<_> = slices(&trace).iter().map(|slice| format!("{} on {}", slice.name, slice.track)).collect();
    shown.sort();
    let last = "id 18446744073709551615";
    assert_eq!(
        shown,
        ["idle on thread 1", &format!("prefill on {last}"), "request on id 0", &format!("request on {last}")]
    );

    let json = parse(&trace);
    let spans = json["traceEvents"].as_array().unwrap().iter().filter(|event| event["ph"] == "X");
    assert!(spans.map(|event| event["args"]["id"].as_u64()).eq([None, Some(u64::MAX), Some(u64::MAX), Some(0)]));
    assert_eq!(timers.latencies("request").unwrap().count(), 2);
}

#[test]
fn a_process_gives_every_event_its_number_and_is_named_once() {
    let name = "rank \"0\"\n\\";
    let json = parse(&trace_of("main", &[("step", 0, 1000)]).process(7, "earlier").process(0, name));
    let events = json["traceEvents"].as_array().unwrap();
    assert!(events.iter().all(|event| event["pid"] == 0));
    assert!(
        events.iter().filter(|event| event["name"] == "process_name").map(|event| &event["args"]["name"]).eq([name])
    );
}

#[test]
fn times_count_from_any_origin_on_the_wall_clock() {
    const HOUR: u64 = 3_600_000_000_000;
    let now = SystemTime::now();
    let trace = trace_of("main", &[("over", 0, HOUR), ("inner", HOUR, 3 * HOUR), ("outer", HOUR + 9, 4 * HOUR)]);
    let hours = |origin: SystemTime| {
        let round = |nanos: u64| (nanos + HOUR / 2) / HOUR;
        let slices = slices(&trace.clone().since(origin));
        Vec::from_iter(slices.iter().map(|slice| format!("{} {}-{}", slice.name, round(slice.start), round(slice.end))))
    };
    assert_eq!(
        hours(now - Duration::from_nanos(9000 * HOUR)),
        ["over 9000-9001", "inner 9001-9003", "outer 9001-9004"]
    );
    assert_eq!(hours(now + Duration::from_nanos(2 * HOUR)), ["outer 0-2", "inner 0-1", "over 0-0"]);
}
