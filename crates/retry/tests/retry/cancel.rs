//! Cancelling a retry. The sleeps here last a day, so a test ends only if they are woken.

use std::future::{pending, ready};
use std::pin::{Pin, pin};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex, mpsc};
use std::task::{Context, Poll, Wake, Waker};
use std::thread;
use std::time::{Duration, Instant};

use inferkit_retry::{Attempt, Backoff, Cancel, Error, Retry, Stop};

type Outcome = Result<(), Error<u32>>;

fn daily(cancel: &Cancel) -> Retry<'_, u32> {
    Backoff::new(Duration::from_secs(86_400), 1.0, 9).unwrap().retry().cancel(cancel)
}

fn fail(attempt: Attempt) -> Result<(), u32> {
    Err(attempt.number)
}

async fn sleep_for_good(cancel: Cancel) -> Outcome {
    daily(&cancel).run_async(|_| pending(), |attempt| ready(fail(attempt))).await
}

#[track_caller]
fn assert_cancelled(outcome: Outcome) {
    let error = outcome.unwrap_err();
    assert_eq!((error.stop(), error.attempts(), error.into_inner()), (Stop::Cancelled, 1, Some(1)));
}

#[derive(Default)]
struct Wakes(AtomicU32);

impl Wake for Wakes {
    fn wake(self: Arc<Self>) {
        self.0.fetch_add(1, SeqCst);
    }
}

fn poll<F: Future + ?Sized>(future: Pin<&mut F>, wakes: &Arc<Wakes>) -> Poll<F::Output> {
    future.poll(&mut Context::from_waker(&Waker::from(wakes.clone())))
}

#[test]
fn one_signal_wakes_threads_and_the_tasks_of_two_executors() {
    // With no pause the signal races the start of the sleeps, and with one it finds them under way.
    for pause in [0; 30].into_iter().chain([30]) {
        let (cancel, (sender, sleeping)) = (Cancel::new(), mpsc::channel());
        let retry = || daily(&cancel).on_retry(|_, _| sender.send(()).unwrap());
        let op = |attempt: Attempt| ready(fail(attempt));
        let tokio = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
        thread::scope(|scope| {
            let threads = [
                scope.spawn(|| retry().run(fail)),
                scope.spawn(|| retry().run(fail)),
                scope.spawn(|| tokio.block_on(retry().run_async(tokio::time::sleep, op))),
                scope.spawn(|| futures_executor::block_on(retry().run_async(futures_timer::Delay::new, op))),
            ];
            sleeping.iter().take(threads.len()).for_each(drop);
            thread::sleep(Duration::from_millis(pause));
            cancel.clone().cancel();
            threads.into_iter().for_each(|thread| assert_cancelled(thread.join().unwrap()));
        });
    }
}

#[test]
fn after_the_signal_the_first_attempt_still_runs_and_no_other() {
    let cancel = Cancel::new();
    assert!(!cancel.is_cancelled());
    cancel.cancel();
    assert!(cancel.is_cancelled());
    assert_eq!(daily(&cancel).run(|_| Ok(7)), Ok(7));
    assert_cancelled(daily(&cancel).on_retry(|_, _| panic!("it is not to sleep")).run(fail));
    assert_cancelled(futures_executor::block_on(sleep_for_good(cancel)));
}

#[test]
fn without_the_signal_a_sleep_lasts_its_whole_time() {
    let (cancel, start) = (Cancel::new(), Instant::now());
    let retry = Backoff::new(Duration::from_millis(10), 1.0, 2).unwrap().retry().cancel(&cancel);
    assert_eq!(retry.clone().run(fail).unwrap_err().stop(), Stop::Attempts);
    let future = retry.run_async(futures_timer::Delay::new, |attempt| ready(fail(attempt)));
    assert_eq!(futures_executor::block_on(future).unwrap_err().stop(), Stop::Attempts);
    assert!(start.elapsed() >= Duration::from_millis(20));
}

#[test]
fn only_the_latest_waker_is_kept_and_it_is_woken_once() {
    let (cancel, earlier, latest) = (Cancel::new(), Arc::default(), Arc::default());
    let mut future = pin!(sleep_for_good(cancel.clone()));
    for wakes in [&earlier, &earlier, &latest, &latest] {
        assert!(poll(future.as_mut(), wakes).is_pending());
    }
    assert_eq!((Arc::strong_count(&earlier), Arc::strong_count(&latest)), (1, 2));
    cancel.cancel();
    cancel.cancel();
    assert_eq!((earlier.0.load(SeqCst), latest.0.load(SeqCst)), (0, 1));
    let Poll::Ready(outcome) = poll(future, &latest) else { panic!("it slept on") };
    assert_cancelled(outcome);
    assert_eq!(Arc::strong_count(&latest), 1);
}

#[test]
fn a_dropped_retry_takes_its_waker_and_no_other_with_it() {
    let (cancel, wakes) = (Cancel::new(), Arc::default());
    let mut futures: Vec<_> = (0..100).map(|_| Box::pin(sleep_for_good(cancel.clone()))).collect();
    assert!(futures.iter_mut().all(|future| poll(future.as_mut(), &wakes).is_pending()));
    futures.truncate(3);
    assert_eq!(Arc::strong_count(&wakes), 1 + 3);
    cancel.cancel();
    assert_eq!(wakes.0.load(SeqCst), 3);
}

#[test]
fn an_executor_may_poll_from_inside_its_waker() {
    struct Inline(Mutex<Pin<Box<dyn Future<Output = ()> + Send>>>);
    impl Wake for Inline {
        fn wake(self: Arc<Self>) {
            let _ = self.0.lock().unwrap().as_mut().poll(&mut Context::from_waker(&self.clone().into()));
        }
    }
    let (cancel, (sender, outcome)) = (Cancel::new(), mpsc::channel());
    let future = sleep_for_good(cancel.clone());
    Arc::new(Inline(Mutex::new(Box::pin(async move { sender.send(future.await).unwrap() })))).wake();
    cancel.cancel();
    assert_cancelled(outcome.try_recv().unwrap());
}

#[test]
fn a_wait_lasts_its_whole_time_or_until_the_signal() {
    let (cancel, start) = (Cancel::new(), Instant::now());
    assert!(!cancel.wait(Duration::from_millis(10)) && start.elapsed() >= Duration::from_millis(10));
    thread::scope(|scope| {
        scope.spawn(|| assert!(cancel.wait(Duration::MAX)));
        scope.spawn(|| futures_executor::block_on(cancel.cancelled()));
        thread::sleep(Duration::from_millis(10));
        cancel.cancel();
    });
    assert!(cancel.wait(Duration::ZERO));
}

#[test]
fn the_future_is_woken_by_the_signal_and_then_stays_ready() {
    let (cancel, wakes) = (Cancel::new(), Arc::default());
    let [mut kept, mut dropped] = [cancel.cancelled(), cancel.cancelled()];
    assert!(poll(Pin::new(&mut kept), &wakes).is_pending() && poll(Pin::new(&mut dropped), &wakes).is_pending());
    drop(dropped);
    cancel.cancel();
    assert_eq!((wakes.0.load(SeqCst), Arc::strong_count(&wakes)), (1, 1));
    assert!((0..2).all(|_| poll(Pin::new(&mut kept), &wakes).is_ready()));
}

#[test]
fn converting_the_last_error_keeps_the_attempts_and_the_reason() {
    let cancel = Cancel::new();
    cancel.cancel();
    assert_cancelled(daily(&cancel).run(|_| Err(7)).map_err(|error| error.map(|n| n - 6)));
}

#[test]
fn the_future_can_move_between_threads() {
    fn sendable<T: Future + Send + Sync + Unpin>() {}
    sendable::<inferkit_retry::Cancelled<'_>>();
}
