//! The blocking driver.

use std::thread;
use std::time::{Duration, Instant};

use inferkit_retry::{Attempt, Backoff, Stop, Verdict};

const MS: Duration = Duration::from_millis(1);
/// A test that slept this long would never end.
const DAY: Duration = Duration::from_secs(86_400);

fn fail(attempt: Attempt) -> Result<(), u32> {
    Err(attempt.number)
}

#[test]
fn the_first_success_comes_back() {
    let mut results = [Err("a"), Err("b"), Ok(7), Ok(8)].into_iter();
    assert_eq!(Backoff::new(Duration::ZERO, 1.0, 3).unwrap().run(|| results.next().unwrap()), Ok(7));
    assert_eq!(results.len(), 1);
}

#[test]
fn the_last_error_comes_back_with_no_sleep_after_it() {
    let error = Backoff::new(MS, 1e12, 2).unwrap().retry().run(fail).unwrap_err();
    assert_eq!((error.stop(), error.attempts(), error.into_inner()), (Stop::Attempts, 2, Some(2)));
}

#[test]
fn it_sleeps_for_what_it_tells_on_retry() {
    let (start, mut told) = (Instant::now(), Vec::new());
    let retry = Backoff::new(MS, 2.0, 4).unwrap().retry();
    let retry = retry.classify(|&n| if n == 2 { Verdict::RetryAfter(20 * MS) } else { Verdict::Retry });
    retry.on_retry(|&n, delay| told.push((n, delay))).run(fail).unwrap_err();
    assert_eq!(told, [(1, MS), (2, 20 * MS), (3, 4 * MS)]);
    assert!(start.elapsed() >= 25 * MS);
}

#[test]
fn a_permanent_error_is_named_as_such_even_on_the_last_attempt() {
    for max_attempts in [1, 9] {
        let retry = Backoff::new(DAY, 1.0, max_attempts).unwrap().retry().classify(|_| Verdict::GiveUp);
        let error = retry.on_retry(|_, _| panic!("it is not to sleep")).run(fail).unwrap_err();
        assert_eq!((error.stop(), error.attempts()), (Stop::Permanent, 1));
    }
}

#[test]
fn the_first_attempt_always_runs_and_no_sleep_passes_the_deadline() {
    for deadline in [Duration::ZERO, DAY] {
        let error = Backoff::new(2 * DAY, 1.0, 9).unwrap().deadline(deadline).retry().run(fail).unwrap_err();
        assert_eq!((error.stop(), error.attempts()), (Stop::Deadline, 1));
    }
}

#[test]
fn the_attempts_own_time_counts_towards_the_deadline() {
    let slow = || {
        thread::sleep(6 * MS);
        Err::<(), _>("slow")
    };
    let error = Backoff::new(Duration::ZERO, 1.0, 9).unwrap().deadline(5 * MS).run(slow).unwrap_err();
    assert_eq!((error.stop(), error.attempts()), (Stop::Deadline, 1));
}

#[test]
fn no_attempt_begins_after_a_wait_that_overran_the_deadline() {
    let retry = Backoff::new(Duration::ZERO, 1.0, 9).unwrap().deadline(50 * MS).retry();
    let error = retry.on_retry(|_, _| thread::sleep(51 * MS)).run(fail).unwrap_err();
    assert_eq!((error.stop(), error.attempts()), (Stop::Deadline, 1));
}

#[test]
fn an_attempt_knows_the_time_that_remains() {
    let remaining = |backoff: Backoff| {
        let mut seen = Vec::new();
        let note = |attempt: Attempt| {
            seen.push(attempt.remaining);
            fail(attempt)
        };
        backoff.retry().run(note).unwrap_err();
        seen
    };
    let backoff = Backoff::new(5 * MS, 1.0, 2).unwrap();
    assert_eq!(remaining(backoff.clone()), [None, None]);
    for deadline in [DAY, Duration::MAX] {
        let seen = remaining(backoff.clone().deadline(deadline));
        assert_eq!(seen[0], Some(deadline));
        assert!((deadline - DAY / 2..=deadline - 5 * MS).contains(&seen[1].unwrap()));
    }
}

#[test]
fn the_message_holds_the_attempts_the_reason_and_the_last_error() {
    let message = |max_attempts: u32, verdict: Verdict| {
        let retry = Backoff::new(Duration::ZERO, 1.0, max_attempts).unwrap().retry().classify(move |_| verdict);
        retry.run(|_| Err::<(), _>("disk full")).unwrap_err().to_string()
    };
    assert_eq!(message(3, Verdict::Retry), "gave up after 3 attempts because no attempts are left: disk full");
    assert_eq!(message(3, Verdict::GiveUp), "gave up after 1 attempt because the error is permanent: disk full");
}

#[test]
fn an_anyhow_error_passes_through_the_question_mark_with_its_causes() {
    fn load() -> anyhow::Result<()> {
        let op = || Err(anyhow::anyhow!("connection reset").context("reading the weights"));
        Ok(Backoff::new(Duration::ZERO, 1.0, 2)?.run(op)?)
    }
    assert!(load().unwrap_err().to_string().ends_with(": reading the weights: connection reset"));
}
