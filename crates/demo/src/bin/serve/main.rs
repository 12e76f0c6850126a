//! An OpenAI-style server on the live model. A request goes through `listen.rs`, `routes.rs`, `accept.rs`,
//! `generate.rs` and `respond.rs`, in that order.
#![forbid(unsafe_code)]

mod accept;
mod body;
mod failure;
mod generate;
mod grammar;
mod jinja;
mod listen;
mod marks;
mod metrics;
mod model;
mod respond;
mod routes;
mod template;

use std::io::{self, Write};
use std::num::NonZeroU32;
use std::process::ExitCode;
use std::time::Duration;

use inferkit::envcfg::Env;
use inferkit_demo::quoted::Quoted;
use inferkit_demo::{MODEL, Result, note};
use tokio::net::TcpListener;
use tokio::runtime::Builder;

use crate::model::Served;

fn main() -> ExitCode {
    run().inspect_err(|error| note!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run() -> Result<()> {
    let ((address, name, timeout), reading) = Env::process().read(|env| {
        env.warn_unknown("INFERKIT_");
        let address = env.var("INFERKIT_ADDRESS").doc("Where to listen, as host:port").or("127.0.0.1:8000".to_owned());
        let doc = "Seconds to wait for a client that has stalled, and for open requests after SIGTERM; 30 by default";
        let timeout = env.var("INFERKIT_TIMEOUT").doc(doc).parse(str::parse).map_or(30, NonZeroU32::get);
        let doc = "A Llama-style model: its name on Hugging Face, or a folder";
        (address, env.var("INFERKIT_MODEL").doc(doc).or(MODEL.to_owned()), Duration::from_secs(timeout.into()))
    });
    if let Some(argument) = std::env::args_os().nth(1) {
        let usage = format!("inferkit-serve takes no arguments. Its settings are variables:\n\n{}", reading.markdown());
        let is_help = argument == "--help" || argument == "-h";
        return if is_help { Ok(io::stdout().write_all(usage.as_bytes())?) } else { Err(usage.into()) };
    }
    reading.check()?;
    reading.diagnostics().iter().for_each(|warning| note!("warning: {warning}"));

    // The port is taken first, so that a bad address does not cost a download.
    let runtime = Builder::new_multi_thread().enable_all().thread_stack_size(grammar::STACK_BYTES).build()?;
    let listener = runtime.block_on(TcpListener::bind(&address));
    let listener =
        listener.map_err(|error| format!("cannot listen on INFERKIT_ADDRESS={}: {error}", Quoted(&address)))?;
    let served = Served::load(name)?;
    note!("Serving {} on http://{}/v1", served.checkpoint.files, listener.local_addr()?);

    let result = runtime.block_on(listen::serve(listener, routes::router(served, timeout), timeout));
    runtime.shutdown_background();
    Ok(result?)
}
