//! Async attempts that are pending at the deadline or at a cancellation.

use std::future::{pending, poll_fn, ready};
use std::rc::Rc;
use std::task::Poll;
use std::time::Duration;

use futures_executor::block_on;
use inferkit_retry::{Attempt, Backoff, Budget, Stop};
use tokio::time::{Instant, sleep};

const SECOND: Duration = Duration::from_secs(1);
const LONGEST: Duration = Duration::from_secs(10_000_000);

fn policy() -> Backoff {
    Backoff::new(SECOND, 1.0, 9).unwrap()
}

fn stall(_: Attempt) -> impl Future<Output = Result<(), &'static str>> {
    pending()
}

fn never_called(delay: Duration) -> std::future::Ready<()> {
    panic!("it slept for {delay:?}")
}

/// Pending at its first `polls` polls, and then a success.
fn after(mut polls: u32) -> impl Future<Output = Result<u32, &'static str>> {
    poll_fn(move |context| {
        let Some(left) = polls.checked_sub(1) else { return Poll::Ready(Ok(7)) };
        polls = left;
        context.waker().wake_by_ref();
        Poll::Pending
    })
}

#[tokio::test(start_paused = true)]
async fn the_deadline_ends_a_first_attempt_which_has_no_error_and_costs_a_token() {
    let (start, budget) = (Instant::now(), Budget::new(10, 0.1).unwrap());
    let error = policy().deadline(60 * SECOND).retry().budget(&budget).run_async(sleep, stall).await.unwrap_err();
    assert_eq!((error.stop(), error.attempts(), error.inner()), (Stop::Deadline, 1, None));
    assert_eq!((start.elapsed().as_secs_f32().round(), budget.tokens()), (60.0, 9.0));
    assert_eq!(
        error.map(str::len).to_string(),
        "gave up after 1 attempt because the deadline passed while the attempt was running"
    );
}

#[tokio::test(start_paused = true)]
async fn the_deadline_counts_earlier_attempts_and_keeps_the_latest_error() {
    let start = Instant::now();
    let op = async |attempt: Attempt| {
        sleep(25 * SECOND).await;
        Err::<(), _>(attempt.number)
    };
    let error = policy().deadline(60 * SECOND).retry().run_async(sleep, op).await.unwrap_err();
    assert_eq!((error.attempts(), error.inner(), start.elapsed().as_secs_f32().round()), (3, Some(&2), 60.0));
    assert_eq!(
        error.to_string(),
        "gave up after 3 attempts because the deadline passed while the last was running; the one before it failed: 2"
    );
}

#[test]
fn sleep_is_called_only_for_a_pending_attempt_with_a_deadline() {
    for deadline in [Duration::ZERO, SECOND, Duration::MAX] {
        assert_eq!(block_on(policy().deadline(deadline).retry().run_async(never_called, |_| after(0))), Ok(7));
    }
    assert_eq!(block_on(policy().retry().run_async(never_called, |_| after(3))), Ok(7));
}

#[tokio::test]
async fn a_result_that_is_ready_counts_even_after_the_deadline() {
    let op = async |_| {
        std::thread::sleep(Duration::from_millis(5));
        after(0).await
    };
    assert_eq!(policy().deadline(Duration::from_millis(1)).retry().run_async(sleep, op).await, Ok(7));
}

#[test]
fn a_distant_deadline_takes_several_sleeps_and_ends_nothing_early() {
    let mut slept = Vec::new();
    let note = |delay: Duration| {
        slept.push(delay);
        ready(())
    };
    let error = block_on(policy().deadline(LONGEST * 5 / 2).retry().run_async(note, stall)).unwrap_err();
    assert_eq!((error.stop(), slept.len(), &slept[..2]), (Stop::Deadline, 3, &[LONGEST; 2][..]));
    assert_eq!(block_on(policy().deadline(Duration::MAX).retry().run_async(|_| ready(()), |_| after(5))), Ok(7));
    let future = policy().deadline(Duration::MAX).retry().run_async(futures_timer::Delay::new, |_| after(5));
    assert_eq!(block_on(future), Ok(7));
}

#[test]
fn with_nothing_to_end_an_attempt_the_error_before_it_is_not_held() {
    let permit = Rc::new(());
    let op = |_| {
        assert_eq!(Rc::strong_count(&permit), 1);
        ready(Err::<(), _>(permit.clone()))
    };
    assert_eq!(block_on(policy().retry().run_async(|_| ready(()), op)).unwrap_err().attempts(), 9);
}

#[cfg(feature = "std")]
#[tokio::test]
async fn the_deadline_ends_an_attempt_that_starves_the_timer() {
    let busy = async |_| -> Result<(), &str> {
        loop {
            tokio::task::consume_budget().await;
        }
    };
    let error = policy().deadline(SECOND / 50).retry().run_async(sleep, busy).await.unwrap_err();
    assert_eq!(error.stop(), Stop::Deadline);
}

#[cfg(feature = "std")]
#[test]
fn a_cancellation_from_another_thread_ends_an_attempt_and_keeps_the_error_before_it() {
    let (cancel, budget) = (inferkit_retry::Cancel::new(), Budget::new(10, 0.1).unwrap());
    let op = async |attempt: Attempt| {
        if attempt.number == 1 {
            return Err("busy");
        }
        let signal = cancel.clone();
        std::thread::spawn(move || (std::thread::sleep(SECOND / 100), signal.cancel()));
        stall(attempt).await
    };
    let retry = policy().retry().budget(&budget).cancel(&cancel);
    let error = block_on(retry.clone().run_async(|_| ready(()), op)).unwrap_err();
    assert_eq!((error.stop(), error.attempts(), error.inner()), (Stop::Cancelled, 2, Some(&"busy")));
    assert_eq!(budget.tokens(), 9.0);

    assert_eq!(block_on(retry.clone().run_async(never_called, |_| after(0))), Ok(7));
    assert_eq!(block_on(retry.run_async(never_called, stall)).unwrap_err().into_inner(), None);
}
