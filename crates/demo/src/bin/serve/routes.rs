//! The routes, and the limits on what is let in.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{Bytes, HttpBody};
use axum::extract::{DefaultBodyLimit, FromRequest, Request, State};
use axum::http::{Method, StatusCode, Uri};
use axum::response::Response;
use axum::routing::{get, post};
use axum::{Json, Router};
use inferkit::timer::{TokenMeter, TokenSummary};
use serde_json::json;
use tokio::sync::{Mutex, Semaphore, mpsc};
use tokio::task::spawn_blocking;
use tokio::time;

use crate::accept::{Job, accept};
use crate::failure::Failure;
use crate::generate::{Sender, generate};
use crate::metrics;
use crate::model::Served;
use crate::respond::Responder;

/// Parsed JSON can take 50 times the memory of its text.
const MAX_BODY_BYTES: usize = 1 << 20;
/// Each running request has a thread and a key-value cache.
const MAX_RUNNING: usize = 4;
/// A request is open from its headers to the last byte of its response.
const MAX_OPEN: usize = 64;

struct Server {
    served: Arc<Served>,
    timeout: Duration,
    open: Arc<Semaphore>,
    running: Semaphore,
    summary: Mutex<TokenSummary>,
}

pub(crate) fn router(served: Served, timeout: Duration) -> Router {
    let created = jiff::Timestamp::now().as_second();
    let card = json!({"id": served.name, "object": "model", "created": created, "owned_by": "inferkit"});
    let server = Server {
        served: Arc::new(served),
        timeout,
        open: Arc::new(Semaphore::new(MAX_OPEN)),
        running: Semaphore::new(MAX_RUNNING),
        summary: Mutex::default(),
    };
    let refuse = |status: StatusCode| {
        async move |method: Method, uri: Uri| Failure::new(status, format!("this server has no {method} {uri}"))
    };
    Router::new()
        .route("/v1/chat/completions", post(|State(server), request| complete(server, true, request)))
        .route("/v1/completions", post(|State(server), request| complete(server, false, request)))
        .route("/v1/models", get(Json(json!({"object": "list", "data": [card]}))))
        .route("/v1/models/{*name}", get(Json(card)))
        .route("/health", get(Json(json!({"status": "ok"}))))
        .route("/metrics", get(scrape))
        .fallback(refuse(StatusCode::NOT_FOUND))
        .method_not_allowed_fallback(refuse(StatusCode::METHOD_NOT_ALLOWED))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .with_state(Arc::new(server))
}

async fn scrape(State(server): State<Arc<Server>>) -> String {
    let open = MAX_OPEN - server.open.available_permits();
    metrics::render(&*server.summary.lock().await, open)
}

async fn complete(server: Arc<Server>, chat: bool, request: Request) -> Result<Response, Failure> {
    let meter = TokenMeter::start();
    let place = Arc::clone(&server.open).try_acquire_owned().map(Arc::new).map_err(|_| {
        Failure::new(StatusCode::TOO_MANY_REQUESTS, format!("{MAX_OPEN} requests are open already; try again later"))
    })?;
    let body = read(request, server.timeout).await?;

    // Tokenizing and compiling a grammar take too long for an async thread. The place is held until they end.
    let served = Arc::clone(&server.served);
    let accepted = spawn_blocking(move || accept(&served, chat, &body).map(|job| (job, place)));
    let (job, place) = accepted.await.map_err(Failure::internal)??;

    let (sender, deltas) = mpsc::unbounded_channel();
    let (stream, responder) =
        (job.shape.stream, Responder::new(Arc::clone(&server.served), job.shape, deltas, Arc::clone(&place)));
    tokio::spawn(async move {
        if let Err(failure) = run(&server, job, meter, sender.clone()).await {
            let _ = sender.send(Err(failure));
        }
        drop(place);
    });
    if stream { Ok(responder.stream()) } else { responder.whole().await }
}

async fn read(request: Request, timeout: Duration) -> Result<Bytes, Failure> {
    let too_large = Failure::new(StatusCode::PAYLOAD_TOO_LARGE, format!("the body is over {MAX_BODY_BYTES} bytes"));
    if request.body().size_hint().lower() > MAX_BODY_BYTES as u64 {
        return Err(too_large);
    }
    match time::timeout(timeout, Bytes::from_request(request, &())).await {
        Ok(Ok(body)) => Ok(body),
        Ok(Err(error)) if error.status() == StatusCode::PAYLOAD_TOO_LARGE => Err(too_large),
        Ok(Err(error)) => Err(Failure::new(StatusCode::BAD_REQUEST, error)),
        Err(_) => Err(Failure::new(StatusCode::REQUEST_TIMEOUT, format!("the body did not arrive within {timeout:?}"))),
    }
}

/// Waits for the job's turn, and runs it. A client that leaves gives up its place in the queue.
async fn run(server: &Server, job: Job, mut meter: TokenMeter, sender: Sender) -> Result<(), Failure> {
    let _turn = tokio::select! {
        turn = server.running.acquire() => turn,
        () = sender.closed() => return Ok(()),
    };
    let served = Arc::clone(&server.served);
    let generated = spawn_blocking(move || (generate(&served, &job, &sender, || _ = meter.tokens(1)), meter));
    let (result, meter) = generated.await.map_err(Failure::internal)?;
    server.summary.lock().await.record(&meter);
    result
}
