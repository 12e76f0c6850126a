//! A mock server, in which sleeps stand for the work: three requests share one decode loop, and a second thread
//! turns tokens into text. It prints the figures and writes a trace for <https://ui.perfetto.dev>.

use std::error::Error;
use std::fs::File;
use std::path::PathBuf;
use std::sync::mpsc::{self, Sender};
use std::time::Duration;
use std::{env, thread};

use inferkit_timer::{Span, Timers, TokenMeter, TokenSummary};

/// The step at which each request arrives, and how many tokens it wants.
const REQUESTS: [(u64, u64); 3] = [(0, 5), (2, 5), (4, 4)];

struct Request<'a> {
    meter: TokenMeter,
    wanted: u64,
    _span: Span<'a>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = PathBuf::from(env::args_os().nth(1).ok_or("give the path of the trace to write")?);
    let timers = Timers::new();
    timers.start_capture();
    let summary = thread::scope(|scope| {
        let (sender, batches) = mpsc::channel();
        let detokenise = || batches.into_iter().for_each(|tokens: u64| work(&timers, "detokenise", 2000 * tokens));
        thread::Builder::new().name("text".to_owned()).spawn_scoped(scope, detokenise).map(|_| decode(&timers, sender))
    })?;

    let trace = timers.take_trace();
    File::create(&path).and_then(|file| trace.write(file)).map_err(|error| format!("{}: {error}", path.display()))?;
    println!("{summary}\n\n{timers}\n\nwrote {} spans to {}", trace.len(), path.display());
    Ok(())
}

fn decode(timers: &Timers, text: Sender<u64>) -> TokenSummary {
    let mut summary = TokenSummary::default();
    let mut batch = Vec::new();
    for step in 0.. {
        if let Some(number) = REQUESTS.iter().position(|&(arrival, _)| arrival == step) {
            let span = timers.span(format!("request {}", number + 1));
            batch.push(Request { meter: TokenMeter::start(), wanted: REQUESTS[number].1, _span: span });
            work(timers, "prefill", 12_000);
        }
        if batch.is_empty() {
            break;
        }
        {
            let _step = timers.span("step");
            work(timers, "forward", 7000 + 500 * batch.len() as u64);
            work(timers, "sample", 1500 * batch.len() as u64);
        }
        for request in &mut batch {
            if let Some(gap) = request.meter.tokens(1) {
                summary.record_gap(gap);
            }
        }
        text.send(batch.len() as u64).expect("the text thread outlives the loop");
        for request in batch.extract_if(.., |request| request.meter.token_count() == request.wanted) {
            summary.record(&request.meter);
        }
    }
    summary
}

fn work(timers: &Timers, name: &str, micros: u64) {
    let _span = timers.span(name);
    thread::sleep(Duration::from_micros(micros));
}
