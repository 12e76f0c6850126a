//! Connections: their timeouts, clients that leave, and shutting down. `axum::serve` has no timeouts.

use std::io::{self, ErrorKind};
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::{GracefulShutdown, Watcher};
use hyper_util::service::TowerToHyperService;
use inferkit_demo::note;
use tokio::io::Interest;
use tokio::net::{TcpListener, TcpStream};
use tokio::time;
use tokio_io_timeout::TimeoutWriter;

/// Serves until SIGTERM, and then gives the open requests `timeout` to finish.
pub(crate) async fn serve(listener: TcpListener, router: Router, timeout: Duration) -> io::Result<()> {
    #[cfg(unix)]
    let mut terminate = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?;
    #[cfg(windows)]
    let mut terminate = tokio::signal::windows::ctrl_shutdown()?;
    let shutdown = GracefulShutdown::new();
    loop {
        tokio::select! {
            _ = terminate.recv() => break,
            accepted = listener.accept() => match accepted {
                Ok((socket, _)) => drop(tokio::spawn(connection(socket, router.clone(), shutdown.watcher(), timeout))),
                // The process may be out of file descriptors until a connection ends.
                Err(_) => time::sleep(Duration::from_millis(100)).await,
            },
        }
    }
    drop(listener);
    if time::timeout(timeout, shutdown.shutdown()).await.is_err() {
        note!("warning: stopping with requests that are still open after {timeout:?}");
    }
    Ok(())
}

async fn connection(socket: TcpStream, router: Router, shutdown: Watcher, timeout: Duration) -> io::Result<()> {
    // Nagle's algorithm would hold a small event back until the one before it is acknowledged.
    socket.set_nodelay(true)?;
    let socket = socket.into_std()?;
    let watched = TcpStream::from_std(socket.try_clone()?)?;
    let mut socket = TimeoutWriter::new(TcpStream::from_std(socket)?);
    socket.set_timeout(Some(timeout));

    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(timeout);
    let connection = http.serve_connection(TokioIo::new(Box::pin(socket)), TowerToHyperService::new(router));
    tokio::select! {
        result = shutdown.watch(connection) => result.map_err(io::Error::other),
        result = closed(watched) => result,
    }
}

/// Waits for the client to leave. hyper does not notice that while it holds bytes that came after the request.
async fn closed(socket: TcpStream) -> io::Result<()> {
    while !socket.ready(Interest::READABLE).await?.is_read_closed() {
        // This reads nothing. It clears the readiness, so that the loop waits for the next event.
        let _ = socket.try_io(Interest::READABLE, || Err::<(), _>(ErrorKind::WouldBlock.into()));
    }
    Ok(())
}
