//! Linux's perf, driven through its control FIFOs.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::string::String;
use std::thread;
use std::time::{Duration, Instant};
use std::vec::Vec;

use crate::Profiler;
use crate::quoted::Quoted;

const ENABLE: &[u8] = b"enable\n";
const DISABLE: &[u8] = b"disable\n";
/// perf's manual gives four bytes, but it also sends the string's terminator.
const ACK: &[u8] = b"ack\n\0";

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(5);
const FIRST_PAUSE: Duration = Duration::from_micros(20);
const LONGEST_PAUSE: Duration = Duration::from_millis(1);
/// What a Linux pipe holds by default.
const PIPE_BYTES: usize = 1 << 16;

/// A [`Profiler`] that switches Linux's `perf record` or `perf stat` through its control FIFOs.
///
/// Needs Unix and the `std` feature.
///
/// ```sh
/// mkfifo ctl ack
/// perf record -D -1 --control fifo:ctl,ack -- ./server
/// ```
///
/// ```no_run
/// use inferkit_iterranges::{Gate, Perf};
///
/// let mut gate = Gate::new("100-109".parse()?, Perf::open("ctl", "ack")?);
/// for step in 0..1000 {
///     gate.begin(step)?;
///     // One step of the model.
///     gate.end(step)?;
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// A start or a stop returns when perf has confirmed it. It fails at once if perf is not running, and after five
/// seconds (see [`timeout`](Self::timeout)) if perf does not answer. No thread is used.
///
/// Give a pair of FIFOs to one `Perf` only: two would take each other's answers.
#[derive(Debug)]
pub struct Perf {
    control: Fifo,
    ack: Fifo,
    timeout: Duration,
}

/// Why perf could not be reached. Needs Unix and the `std` feature.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PerfError {
    /// A FIFO is missing, or could not be opened, read or written.
    #[error("cannot use {} as a FIFO for perf: {error}", quoted(.path))]
    #[non_exhaustive]
    Io {
        /// The FIFO.
        path: PathBuf,
        /// What the system said.
        error: io::Error,
    },
    /// A path leads to something other than a FIFO.
    #[error("{} is not a FIFO; make one with mkfifo", quoted(.path))]
    #[non_exhaustive]
    NotFifo {
        /// The path.
        path: PathBuf,
    },
    /// Both paths lead to one FIFO.
    #[error("{} is given for both commands and answers; perf needs two FIFOs", quoted(.path))]
    #[non_exhaustive]
    SameFifo {
        /// The FIFO.
        path: PathBuf,
    },
    /// perf has ended, or has not begun.
    #[error("no perf has {} open; run perf with -D -1 --control fifo:CTL,ACK", quoted(.path))]
    #[non_exhaustive]
    NotRunning {
        /// The FIFO for answers.
        path: PathBuf,
    },
    /// Something has the FIFO open, but did not answer in time.
    #[error("perf did not answer on {} within {timeout:?}; it may be suspended, or the FIFOs swapped", quoted(.path))]
    #[non_exhaustive]
    Timeout {
        /// The FIFO for answers.
        path: PathBuf,
        /// How long it had.
        timeout: Duration,
    },
    /// The answer was not perf's.
    #[error("{} came from {}, where perf would answer \"ack\"", Quoted(&String::from_utf8_lossy(.answer)), quoted(.path))]
    #[non_exhaustive]
    BadAnswer {
        /// The FIFO for answers.
        path: PathBuf,
        /// How the answer began.
        answer: Vec<u8>,
    },
}

fn quoted(path: &Path) -> String {
    std::format!("{:.256}", Quoted(&path.to_string_lossy()))
}

impl Perf {
    /// Opens the two FIFOs of `--control fifo:CTL,ACK`, in that order.
    ///
    /// It does not wait for perf, which may attach later with `-p`.
    ///
    /// # Errors
    /// If a path is missing, is no FIFO or cannot be opened for reading and writing, or if both are one FIFO.
    pub fn open(control: impl AsRef<Path>, ack: impl AsRef<Path>) -> Result<Self, PerfError> {
        let (control, ack) = (control.as_ref(), ack.as_ref());
        if identify(control)? == identify(ack)? {
            return Err(PerfError::SameFifo { path: ack.into() });
        }
        // Opening one end of a FIFO waits for the other, and opening both ends never waits. Both ends of `control`
        // stay open, so that no write raises SIGPIPE. Only the reading end of `ack` does, so that it reads as
        // ended whenever perf is not there.
        let _both_ends = Fifo::open(ack, true)?;
        Ok(Self { control: Fifo::open(control, true)?, ack: Fifo::open(ack, false)?, timeout: DEFAULT_TIMEOUT })
    }

    /// Sets how long a start or a stop waits for perf's answer. The default is five seconds.
    #[must_use]
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    fn send(&self, command: &[u8]) -> Result<(), PerfError> {
        // An answer that came too late for an earlier command must not pass for this one's.
        self.receive(&mut Vec::new(), PIPE_BYTES)?;
        self.control.write(command)
    }

    fn wait_for_ack(&self) -> Result<(), PerfError> {
        let (began, mut pause, mut answer) = (Instant::now(), FIRST_PAUSE, Vec::new());
        loop {
            self.receive(&mut answer, ACK.len())?;
            if answer == ACK {
                return Ok(());
            } else if !ACK.starts_with(&answer) {
                return Err(PerfError::BadAnswer { path: self.ack.path.clone(), answer });
            } else if began.elapsed() >= self.timeout {
                return Err(PerfError::Timeout { path: self.ack.path.clone(), timeout: self.timeout });
            }
            thread::sleep(pause);
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }

    /// Adds what perf has sent to `bytes`, until that holds `limit`. It does not wait for more.
    fn receive(&self, bytes: &mut Vec<u8>, limit: usize) -> Result<(), PerfError> {
        match (&self.ack.file).take((limit - bytes.len()) as u64).read_to_end(bytes) {
            Ok(_) if bytes.len() < limit => Err(PerfError::NotRunning { path: self.ack.path.clone() }),
            Err(error) if error.kind() != ErrorKind::WouldBlock => Err(io_error(&self.ack.path, error)),
            _ => Ok(()),
        }
    }
}

impl Profiler for Perf {
    type Error = PerfError;

    fn start(&mut self) -> Result<(), PerfError> {
        self.send(ENABLE)?;
        // The command stays in the FIFO. A perf that reads it late would otherwise record to the end of the run.
        self.wait_for_ack().inspect_err(|_| drop(self.control.write(DISABLE)))
    }

    fn stop(&mut self) -> Result<(), PerfError> {
        self.send(DISABLE)?;
        self.wait_for_ack()
    }
}

/// An open FIFO whose reads and writes never wait.
#[derive(Debug)]
struct Fifo {
    file: File,
    path: PathBuf,
}

impl Fifo {
    fn open(path: &Path, writable: bool) -> Result<Self, PerfError> {
        let file = File::options().read(true).write(writable).open(path).map_err(|error| io_error(path, error))?;
        // std has `set_nonblocking` on sockets alone, but the system call behind it takes any descriptor.
        let socket = UnixStream::from(OwnedFd::from(file));
        socket.set_nonblocking(true).map_err(|error| io_error(path, error))?;
        Ok(Self { file: OwnedFd::from(socket).into(), path: path.into() })
    }

    fn write(&self, bytes: &[u8]) -> Result<(), PerfError> {
        (&self.file).write_all(bytes).map_err(|error| io_error(&self.path, error))
    }
}

/// A FIFO's device and inode.
fn identify(path: &Path) -> Result<(u64, u64), PerfError> {
    let metadata = fs::metadata(path).map_err(|error| io_error(path, error))?;
    if metadata.file_type().is_fifo() {
        Ok((metadata.dev(), metadata.ino()))
    } else {
        Err(PerfError::NotFifo { path: path.into() })
    }
}

fn io_error(path: &Path, error: io::Error) -> PerfError {
    PerfError::Io { path: path.into(), error }
}
