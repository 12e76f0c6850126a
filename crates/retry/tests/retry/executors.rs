//! The async driver, under tokio and under futures-executor.

use std::cell::Cell;
use std::error::Error;
use std::future::ready;
use std::rc::Rc;
use std::time::{Duration, Instant};

use inferkit_retry::{Attempt, Backoff, Budget, Jitter, Stop, Verdict};

const MS: Duration = Duration::from_millis(1);
const SECOND: Duration = Duration::from_secs(1);

type Boxed = Box<dyn Error + Send + Sync>;

async fn third_time_lucky(attempt: Attempt) -> Result<u32, Boxed> {
    if attempt.number == 3 { Ok(42) } else { Err("busy".into()) }
}

#[tokio::test(start_paused = true)]
async fn under_tokio_attempts_begin_when_the_policy_and_the_server_say() {
    let (start, mut began) = (tokio::time::Instant::now(), Vec::new());
    let retry = Backoff::new(SECOND, 2.0, 4).unwrap().retry();
    let retry = retry.classify(|&n| if n == 2 { Verdict::RetryAfter(30 * SECOND) } else { Verdict::Retry });
    let op = |attempt: Attempt| {
        began.push(start.elapsed().as_secs());
        ready(Err::<(), _>(attempt.number))
    };
    let error = retry.run_async(tokio::time::sleep, op).await.unwrap_err();
    assert_eq!((error.stop(), error.into_inner()), (Stop::Attempts, Some(4)));
    assert_eq!((began, start.elapsed().as_secs()), (vec![0, 1, 31, 35], 35));
}

#[tokio::test(start_paused = true)]
async fn a_deadline_holds_under_a_paused_clock() {
    let mut remaining = Vec::new();
    let op = |attempt: Attempt| {
        remaining.push(attempt.remaining.unwrap().as_secs());
        ready(Err::<(), _>("down"))
    };
    let backoff = Backoff::new(1000 * SECOND, 2.0, 99).unwrap().deadline(5000 * SECOND);
    assert_eq!(backoff.retry().run_async(tokio::time::sleep, op).await.unwrap_err().stop(), Stop::Deadline);
    assert_eq!(remaining, [5000, 4000, 2000]);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn the_future_outlives_its_policy_and_can_be_spawned() {
    let future = Backoff::new(MS, 2.0, 3).unwrap().retry().run_async(tokio::time::sleep, third_time_lucky);
    assert_eq!(tokio::spawn(future).await.unwrap().unwrap(), 42);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_task_with_every_option_and_a_boxed_error_can_be_spawned() {
    let task = tokio::spawn(async {
        let (budget, mut log, url) = (Budget::new(10, 0.5).unwrap(), Vec::new(), String::from("weights"));
        let retry = Backoff::new(MS, 2.0, 3).unwrap().retry().budget(&budget);
        #[cfg(feature = "std")]
        let cancel = inferkit_retry::Cancel::new();
        #[cfg(feature = "std")]
        let retry = retry.cancel(&cancel);
        let url = &url;
        let got = retry
            .classify(|error: &Boxed| if error.is::<std::io::Error>() { Verdict::GiveUp } else { Verdict::Retry })
            .on_retry(|error, delay| log.push(format!("{error} {delay:?}")))
            .run_async(tokio::time::sleep, |attempt| async move { third_time_lucky(attempt).await.map(|_| url.len()) })
            .await;
        (got.unwrap(), log, budget.tokens())
    });
    assert_eq!(task.await.unwrap(), (7, vec!["busy 1ms".to_owned(), "busy 2ms".to_owned()], 8.5));
}

#[test]
fn it_runs_under_futures_executor_with_no_tokio_about() {
    let start = Instant::now();
    let future = Backoff::new(5 * MS, 2.0, 3).unwrap().retry().run_async(futures_timer::Delay::new, third_time_lucky);
    assert_eq!(futures_executor::block_on(future).unwrap(), 42);
    assert!(start.elapsed() >= 15 * MS);
}

#[test]
fn the_future_is_send_even_if_its_value_is_not() {
    fn sendable(future: impl Future<Output = Result<Rc<u8>, inferkit_retry::Error<u8>>> + Send) -> Option<u8> {
        futures_executor::block_on(future).ok().map(|value| *value)
    }
    let retry = Backoff::new(MS, 1.0, 3).unwrap().deadline(SECOND).retry();
    assert_eq!(sendable(retry.run_async(|_| ready(()), |_| async { Ok(Rc::new(7)) })), Some(7));
}

#[test]
fn nothing_has_to_be_send() {
    let calls = Rc::new(Cell::new(0));
    let op = |_: Attempt| async {
        calls.set(calls.get() + 1);
        Err::<(), _>(calls.clone())
    };
    let future = Backoff::new(MS, 1.0, 3).unwrap().retry().run_async(|_| ready(()), op);
    assert_eq!(futures_executor::block_on(future).unwrap_err().inner().unwrap().get(), 3);
}

#[test]
fn it_sleeps_for_exactly_the_delays_of_the_policy() {
    let (backoff, mut slept) = (Backoff::new(SECOND, 3.0, 9).unwrap().jitter(Jitter::Equal).seed(5), Vec::new());
    let sleep = |delay: Duration| {
        slept.push(delay);
        ready(())
    };
    futures_executor::block_on(backoff.retry().run_async(sleep, |_| ready(Err::<(), _>("down")))).unwrap_err();
    assert_eq!(slept, backoff.delays().collect::<Vec<_>>());
}
