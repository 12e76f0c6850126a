//! `Retry-After`, by itself and from an HTTP server on loopback.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use inferkit_retry::{Backoff, Error, Stop, Verdict, parse_retry_after};

const MS: Duration = Duration::from_millis(1);
const SECOND: Duration = Duration::from_secs(1);
const WEIGHTS: &str = "0123456789abcdefghij";

#[test]
fn seconds_and_all_three_forms_of_date_are_read() {
    let now = UNIX_EPOCH + Duration::from_secs(1_800_000_000);
    let dates = ["Fri, 15 Jan 2027 08:01:30 GMT", "Friday, 15-Jan-27 08:01:30 GMT", "Fri Jan 15 08:01:30 2027"];
    for header in ["90", "0090", " 90\t", "90\r\n"].into_iter().chain(dates) {
        assert_eq!(parse_retry_after(header, now), Some(90 * SECOND), "{header:?}");
    }
    assert_eq!(parse_retry_after(dates[0], now + 89_750 * MS), Some(250 * MS));
    assert_eq!(parse_retry_after(dates[0], now + 91 * SECOND), Some(Duration::ZERO));
    assert_eq!(parse_retry_after(&"9".repeat(1000), now), Some(Duration::from_secs(u64::MAX)));
}

#[test]
fn a_fraction_of_a_second_is_read_exactly() {
    for (header, wait) in [
        ("299.997", 299_997 * MS),
        (" 60.0\r\n", 60 * SECOND),
        ("0.05", 50 * MS),
        (".5", 500 * MS),
        ("2.", 2 * SECOND),
        ("0.30000000000000004", 300 * MS),
        ("9007199254740993.000000001", Duration::new(9_007_199_254_740_993, 1)),
        (&format!("{0}.{0}", "9".repeat(1000)), Duration::MAX),
    ] {
        assert_eq!(parse_retry_after(header, UNIX_EPOCH), Some(wait), "{header:?}");
    }
}

#[test]
fn anything_else_is_no_hint() {
    let numbers = ["-1", "+1", "1 2", "5s", "١٢", ".", "-0.5", "1.-5", "1. 5", "1.2.3", "1,5", "1.5s", "inf", "NaN"];
    for header in numbers.into_iter().chain(["", " ", "soon", "Fri, 32 Jan 2027 08:01:30 GMT", "2027-01-15"]) {
        assert_eq!(parse_retry_after(header, UNIX_EPOCH), None, "{header:?}");
    }
}

#[test]
fn a_damaged_date_is_no_hint_or_another_date() {
    let mut rng = fastrand::Rng::with_seed(1);
    let dates = ["Fri, 31 Dec 9999 23:59:59 GMT", "Thursday, 01-Jan-70 00:00:00 GMT", "Thu Jan  1 00:00:00 1970"];
    let latest = parse_retry_after(dates[0], UNIX_EPOCH);
    for _ in 0..20_000 {
        let mut date: Vec<char> = rng.choice(dates).unwrap().chars().collect();
        for _ in 0..rng.u8(1..4) {
            *rng.choice(date.iter_mut()).unwrap() = rng.choice(['0', '3', '9', ' ', '-', '\0', 'é']).unwrap();
        }
        assert!(parse_retry_after(&String::from_iter(date), UNIX_EPOCH) <= latest);
    }
}

enum Reply {
    Status(&'static str),
    AfterSeconds(&'static str, u64),
    /// With a date one to two seconds from now, since a date has no fractions.
    AfterDate(&'static str),
    /// Promises the rest of the file, and closes the connection after this many bytes of it.
    Cut(usize),
    /// Closes the connection without a word.
    Silence,
    Whole,
}

/// Answers one connection with each reply in turn, and then gives the times of the requests.
fn serve(replies: Vec<Reply>) -> (SocketAddr, JoinHandle<Vec<Instant>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let answer = move |reply: Reply| {
        let (mut stream, _) = listener.accept().unwrap();
        let request = read_head(&mut BufReader::new(&stream)).unwrap();
        let asked = Instant::now();
        let from: usize = header(&request, "Range: bytes=").unwrap().trim_end_matches('-').parse().unwrap();
        let (status, extra, body, sent) = match reply {
            Reply::Status(status) => (status, String::new(), "", 0),
            Reply::AfterSeconds(status, seconds) => (status, format!("Retry-After: {seconds}\r\n"), "", 0),
            Reply::AfterDate(status) => {
                let date = httpdate::fmt_http_date(SystemTime::now() + 2 * SECOND);
                (status, format!("Retry-After: {date}\r\n"), "", 0)
            }
            Reply::Cut(sent) => ("206 Partial Content", content_range(from), &WEIGHTS[from..], sent),
            Reply::Whole => ("206 Partial Content", content_range(from), &WEIGHTS[from..], WEIGHTS.len() - from),
            Reply::Silence => return asked,
        };
        write!(stream, "HTTP/1.1 {status}\r\n{extra}Content-Length: {}\r\n\r\n{}", body.len(), &body[..sent]).unwrap();
        asked
    };
    (address, thread::spawn(move || replies.into_iter().map(answer).collect()))
}

fn content_range(from: usize) -> String {
    format!("Content-Range: bytes {from}-{}/{}\r\n", WEIGHTS.len() - 1, WEIGHTS.len())
}

fn read_head(reader: &mut impl BufRead) -> io::Result<Vec<String>> {
    reader.lines().take_while(|line| !line.as_ref().is_ok_and(String::is_empty)).collect()
}

fn header<'a>(head: &'a [String], prefix: &str) -> Option<&'a str> {
    head.iter().find_map(|line| line.strip_prefix(prefix))
}

#[derive(Clone, Debug, PartialEq)]
enum Failure {
    Status(u16, Option<String>),
    Io(ErrorKind),
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Io(error.kind())
    }
}

/// Appends the rest of the file to `file`, or as much of it as arrives.
fn resume(address: SocketAddr, file: &mut String) -> Result<(), Failure> {
    let mut stream = TcpStream::connect(address)?;
    write!(stream, "GET /weights HTTP/1.1\r\nHost: {address}\r\nRange: bytes={}-\r\n\r\n", file.len())?;
    let mut reader = BufReader::new(stream);
    let head = read_head(&mut reader)?;
    let status = header(&head, "HTTP/1.1 ").ok_or(Failure::Io(ErrorKind::UnexpectedEof))?[..3].parse().unwrap();
    if status != 206 {
        return Err(Failure::Status(status, header(&head, "Retry-After:").map(str::to_owned)));
    }
    let length: usize = header(&head, "Content-Length: ").unwrap().parse().unwrap();
    if reader.read_to_string(file)? < length { Err(Failure::Io(ErrorKind::UnexpectedEof)) } else { Ok(()) }
}

fn get(address: SocketAddr) -> Result<String, Failure> {
    let mut file = String::new();
    resume(address, &mut file).map(|()| file)
}

fn classify(failure: &Failure) -> Verdict {
    match failure {
        Failure::Status(429 | 503, hint) => {
            let hint = hint.as_ref().and_then(|hint| parse_retry_after(hint, SystemTime::now()));
            hint.map_or(Verdict::Retry, Verdict::RetryAfter)
        }
        Failure::Status(..) => Verdict::GiveUp,
        Failure::Io(_) => Verdict::Retry,
    }
}

fn quick(max_attempts: u32) -> Backoff {
    Backoff::new(MS, 2.0, max_attempts).unwrap().max_delay(4 * MS)
}

fn get_blocking(address: SocketAddr, backoff: Backoff) -> Result<String, Error<Failure>> {
    backoff.retry().classify(classify).run(|_| get(address))
}

fn get_async(address: SocketAddr, backoff: Backoff) -> Result<String, Error<Failure>> {
    let op = |_| async move { tokio::task::spawn_blocking(move || get(address)).await.unwrap() };
    let tokio = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    tokio.block_on(backoff.retry().classify(classify).run_async(tokio::time::sleep, op))
}

#[test]
fn both_drivers_wait_as_long_as_a_429_or_a_503_asks_in_either_form() {
    thread::scope(|scope| {
        for driver in [get_blocking, get_async] {
            for status in ["429 Too Many Requests", "503 Service Unavailable"] {
                for reply in [Reply::AfterSeconds(status, 1), Reply::AfterDate(status)] {
                    scope.spawn(move || {
                        let (address, server) = serve(vec![reply, Reply::Whole]);
                        assert_eq!(driver(address, quick(2)).unwrap(), WEIGHTS);
                        let asked = server.join().unwrap();
                        // A date is by the wall clock, which may be slewed against the steady one.
                        assert!(asked[1] - asked[0] >= 990 * MS);
                    });
                }
            }
        }
    });
}

#[test]
fn both_drivers_get_past_dropped_connections_and_a_bare_503() {
    for driver in [get_blocking, get_async] {
        let replies = vec![Reply::Cut(7), Reply::Silence, Reply::Status("503 Service Unavailable"), Reply::Whole];
        let (address, server) = serve(replies);
        assert_eq!(driver(address, quick(4)).unwrap(), WEIGHTS);
        assert_eq!(server.join().unwrap().len(), 4);
    }
}

#[test]
fn a_404_is_asked_for_once() {
    let (address, server) = serve(vec![Reply::Status("404 Not Found")]);
    let error = get_blocking(address, quick(9)).unwrap_err();
    assert_eq!(
        (error.stop(), error.attempts(), error.inner()),
        (Stop::Permanent, 1, Some(&Failure::Status(404, None)))
    );
    server.join().unwrap();
}

#[test]
fn a_hint_past_the_deadline_ends_it_without_the_wait() {
    let (address, server) = serve(vec![Reply::AfterSeconds("429 Too Many Requests", 86_400)]);
    let error = get_blocking(address, quick(9).deadline(3600 * SECOND)).unwrap_err();
    assert_eq!((error.stop(), error.attempts()), (Stop::Deadline, 1));
    server.join().unwrap();
}

#[test]
fn a_unix_time_as_the_hint_ends_both_drivers_without_the_wait() {
    for driver in [get_blocking, get_async] {
        let (address, server) = serve(vec![Reply::AfterSeconds("429 Too Many Requests", 1_800_000_000)]);
        let error = driver(address, quick(9)).unwrap_err();
        assert_eq!((error.stop(), error.attempts()), (Stop::RetryAfter, 1));
        server.join().unwrap();
    }
}

#[test]
fn a_download_that_resets_its_schedule_survives_more_drops_than_it_has_attempts() {
    let (address, server) = serve([3, 0, 4, 0, 5, 6].map(Reply::Cut).into_iter().chain([Reply::Whole]).collect());
    let (mut schedule, start, mut file, mut had) = (quick(3).start(), Instant::now(), String::new(), 0);
    while let Err(failure) = resume(address, &mut file) {
        assert_eq!(failure, Failure::Io(ErrorKind::UnexpectedEof));
        if file.len() > had {
            had = file.len();
            schedule.reset();
        }
        thread::sleep(schedule.next_delay(start.elapsed(), None).unwrap());
    }
    assert_eq!((file.as_str(), server.join().unwrap().len()), (WEIGHTS, 7));
}
