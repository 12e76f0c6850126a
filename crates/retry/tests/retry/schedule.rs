//! The delays of a policy, with no clock.

use std::time::Duration;

use fastrand::Rng;
use inferkit_retry::{Backoff, Jitter, Stop};

const LONGEST: Duration = secs(10_000_000);
const JITTERS: [Jitter; 4] = [Jitter::None, Jitter::Full, Jitter::Equal, Jitter::Decorrelated];

const fn secs(n: u64) -> Duration {
    Duration::from_secs(n)
}

fn policy(initial: Duration, factor: f64, max_attempts: u32) -> Backoff {
    Backoff::new(initial, factor, max_attempts).unwrap()
}

fn delays(backoff: Backoff) -> Vec<Duration> {
    backoff.delays().collect()
}

#[test]
fn delays_grow_by_the_factor_and_none_follows_the_last_call() {
    assert_eq!(delays(policy(secs(1), 2.0, 5)), [1, 2, 4, 8].map(secs));
    assert_eq!(delays(policy(secs(1), 1.1, 5)), [1000, 1100, 1210, 1331].map(Duration::from_millis));
    assert_eq!(delays(policy(secs(1), 2.0, 1)), []);
}

#[test]
fn a_small_factor_shrinks_the_delay_from_its_uncapped_value() {
    assert_eq!(delays(policy(secs(16), 0.5, 6).max_delay(secs(5))), [5, 5, 4, 2, 1].map(secs));
    assert_eq!(delays(policy(secs(3), 0.0, 4)), [3, 0, 0].map(secs));
}

#[test]
fn a_small_delay_still_grows_by_a_small_factor() {
    assert_eq!(policy(Duration::from_nanos(1), 1.1, 102).delays().last(), Some(Duration::from_nanos(13_781)));
}

#[test]
fn no_delay_exceeds_ten_million_seconds() {
    assert_eq!(delays(policy(Duration::MAX, 2.0, 3).max_delay(Duration::MAX)), [LONGEST; 2]);
    assert_eq!(delays(policy(secs(1), f64::INFINITY, 4)), [secs(1), LONGEST, LONGEST]);
    assert_eq!(delays(policy(secs(0), f64::INFINITY, 4)), [secs(0); 3]);
    assert_eq!(policy(secs(1), 2.0, 5000).delays().last(), Some(LONGEST));
}

#[test]
fn a_bad_policy_is_refused_with_its_cause() {
    let message = |factor: f64, attempts: u32| Backoff::new(secs(1), factor, attempts).unwrap_err().to_string();
    assert_eq!(message(-1.5, 3), "the backoff's factor is -1.5, but must be a number from 0 up");
    assert_eq!(message(f64::NAN, 3), "the backoff's factor is NaN, but must be a number from 0 up");
    assert_eq!(
        message(2.0, 0),
        "the backoff's max_attempts is 0, but must be at least 1, since it counts the first call"
    );
    assert_eq!(Backoff::new(secs(1), f64::NAN, 3), Backoff::new(secs(1), f64::NAN, 3));
}

#[test]
fn every_jitter_keeps_to_its_range_for_any_policy() {
    let times = [0, 1, 3, 1_000_000, 10_000_000_000, u64::MAX].map(Duration::from_nanos);
    let mut rng = Rng::with_seed(1);
    for _ in 0..2000 {
        let (initial, cap) = (rng.choice(times).unwrap(), rng.choice(times).unwrap().min(LONGEST));
        let factor = rng.choice([0.0, -0.0, 1e-300, 0.5, 1.0, 1.6, 1e300, f64::INFINITY]).unwrap();
        let (plain, jitter) = (policy(initial, factor, 40).max_delay(cap), rng.choice(JITTERS).unwrap());
        let jittered = delays(plain.clone().jitter(jitter).seed(rng.u64(..)));
        assert_eq!(jittered.len(), 39);
        let mut previous = initial;
        for (delay, plain) in jittered.into_iter().zip(plain.delays()) {
            let range = match jitter {
                Jitter::Full => Duration::ZERO..=plain,
                Jitter::Equal => plain / 2..=plain,
                Jitter::Decorrelated => initial.min(cap)..=previous * 3,
                _ => plain..=plain,
            };
            assert!(range.contains(&delay) && delay <= cap, "{jitter:?} gave {delay:?} for {range:?} under {cap:?}");
            previous = delay;
        }
    }
}

#[test]
fn first_delays_spread_evenly_over_the_range_even_for_neighbouring_seeds() {
    for (jitter, from, to) in [(Jitter::Full, 0, 20), (Jitter::Equal, 10, 20), (Jitter::Decorrelated, 20, 60)] {
        let mut tenths = [0; 10];
        for seed in 0..5000 {
            let delay = policy(secs(20), 2.0, 2).jitter(jitter).seed(seed).delays().next().unwrap();
            tenths[((delay - secs(from)).div_duration_f64(secs(to - from)) * 10.0) as usize] += 1;
        }
        assert!(tenths.iter().all(|count| (420..580).contains(count)), "{jitter:?}: {tenths:?}");
    }
}

#[test]
fn jitter_still_spreads_delays_that_have_reached_the_cap() {
    let capped = delays(policy(secs(1), 2.0, 1001).max_delay(secs(10)).jitter(Jitter::Full).seed(2));
    assert!((430..570).contains(&capped.iter().filter(|&&delay| delay < secs(5)).count()));
}

#[test]
fn a_seed_repeats_the_jitter() {
    let jittered = policy(secs(1), 2.0, 9).jitter(Jitter::Full);
    assert_eq!(delays(jittered.clone().seed(7)), delays(jittered.clone().seed(7)));
    assert_ne!(delays(jittered.clone().seed(7)), delays(jittered.seed(8)));
}

#[cfg(feature = "std")]
#[test]
fn without_a_seed_each_schedule_jitters_differently() {
    let jittered = policy(secs(1), 2.0, 9).jitter(Jitter::Full);
    let schedules: std::collections::HashSet<_> = (0..100).map(|_| delays(jittered.clone())).collect();
    assert_eq!(schedules.len(), 100);
}

#[test]
fn a_hint_is_a_floor_even_above_the_cap_and_leaves_later_delays_alone() {
    let mut schedule = policy(secs(2), 2.0, 9).max_delay(secs(20)).start();
    assert_eq!(schedule.next_delay(secs(0), Some(secs(1))), Ok(secs(2)));
    assert_eq!(schedule.next_delay(secs(0), Some(secs(60))), Ok(secs(60)));
    assert_eq!(schedule.next_delay(secs(0), None), Ok(secs(8)));
}

#[test]
fn with_no_deadline_a_hint_may_be_five_minutes_the_own_delay_or_the_cap_and_no_longer() {
    for (backoff, longest) in [
        (policy(secs(1), 2.0, 9), secs(300)),
        (policy(secs(1), 2.0, 9).max_delay(secs(60)), secs(300)),
        (policy(secs(1), 2.0, 9).max_delay(secs(3600)), secs(3600)),
        (policy(secs(1), 2.0, 9).max_delay(Duration::MAX), LONGEST),
        (policy(secs(900), 2.0, 9), secs(900)),
        (policy(secs(900), 2.0, 9).max_delay(secs(400)), secs(400)),
        (policy(secs(900), 2.0, 9).jitter(Jitter::Full), secs(900)),
        (policy(secs(900), 2.0, 9).jitter(Jitter::Decorrelated), secs(2700)),
    ] {
        for seed in 0..20 {
            let wait = |hint: Duration| backoff.clone().seed(seed).start().next_delay(secs(0), Some(hint));
            assert!(wait(longest).unwrap() >= longest, "{backoff:?}");
            assert_eq!([longest + Duration::from_nanos(1), Duration::MAX].map(wait), [Err(Stop::RetryAfter); 2]);
        }
    }
    assert!(Stop::RetryAfter.to_string().contains("Retry-After"));
}

#[test]
fn with_a_deadline_any_hint_before_it_is_waited_for() {
    let wait = |deadline: Duration, hint: Duration| {
        policy(secs(1), 2.0, 9).max_delay(secs(60)).deadline(deadline).start().next_delay(secs(0), Some(hint))
    };
    assert_eq!(wait(secs(7200), secs(3600)), Ok(secs(3600)));
    assert_eq!(wait(secs(7200), secs(1_800_000_000)), Err(Stop::Deadline));
    assert_eq!(wait(Duration::MAX, Duration::MAX), Ok(LONGEST));
}

#[test]
fn a_hint_does_not_lift_decorrelated_jitter() {
    let backoff = policy(secs(1), 2.0, 9).jitter(Jitter::Decorrelated).seed(3);
    let mut schedule = backoff.start();
    assert!((secs(200)..=secs(203)).contains(&schedule.next_delay(secs(0), Some(secs(200))).unwrap()));
    assert_eq!(schedule.next_delay(secs(0), None).ok(), backoff.delays().nth(1));
}

#[test]
fn jitter_adds_at_most_the_own_delay_to_a_hint_and_never_passes_the_deadline() {
    let times = [0, 1, 3, 1_000_000, 700_000_000, 1_000_000_000, 10_000_000_000, u64::MAX].map(Duration::from_nanos);
    let mut rng = Rng::with_seed(5);
    for _ in 0..2000 {
        let [initial, cap, deadline] = [(); 3].map(|()| rng.choice(times).unwrap());
        let backoff = policy(initial, 2.0, 9).max_delay(cap).jitter(rng.choice(JITTERS).unwrap()).seed(rng.u64(..));
        let mut schedule = backoff.clone().deadline(deadline).start();
        for own in backoff.delays() {
            let [elapsed, hint] = [(); 2].map(|()| rng.choice(times).unwrap());
            let least = own.max(hint.min(LONGEST));
            let most = (own + hint).min(LONGEST).min(deadline.saturating_sub(elapsed));
            match schedule.next_delay(elapsed, Some(hint)) {
                Ok(wait) => assert!((least..=most).contains(&wait), "{wait:?} for {hint:?} under {backoff:?}"),
                Err(stop) => assert!(stop == Stop::Deadline && elapsed + least > deadline),
            }
        }
    }
}

#[test]
fn clients_with_the_same_hint_do_not_bunch_at_the_hint_the_cap_or_the_deadline() {
    for jitter in [Jitter::Full, Jitter::Equal, Jitter::Decorrelated] {
        // The hint, the deadline, and the width of a slot that should get well under a third of the clients.
        for (hint, deadline, slot) in [(60_000, 999_000, 1000), (60_000, 61_000, 100), (10_000, 999_000, 1000)] {
            let [hint, deadline] = [hint, deadline].map(Duration::from_millis);
            let backoff = policy(secs(10), 2.0, 2).max_delay(secs(10)).jitter(jitter).deadline(deadline);
            let mut slots = [0; 11];
            for seed in 0..1000 {
                let wait = backoff.clone().seed(seed).start().next_delay(secs(0), Some(hint)).unwrap();
                slots[(wait - hint).as_millis() as usize / slot] += 1;
            }
            assert!(slots.iter().all(|&clients| clients < 260), "{jitter:?} after {hint:?}: {slots:?}");
        }
    }
}

#[test]
fn an_attempt_may_begin_at_the_deadline_but_not_after_it() {
    let first = |deadline: Duration, elapsed: Duration, hint: Option<Duration>| {
        policy(secs(2), 2.0, 9).deadline(deadline).start().next_delay(elapsed, hint)
    };
    assert_eq!(first(secs(5), secs(3), None), Ok(secs(2)));
    assert_eq!(first(secs(5), Duration::new(3, 1), None), Err(Stop::Deadline));
    assert_eq!(first(secs(5), secs(0), Some(secs(6))), Err(Stop::Deadline));
    assert_eq!(first(Duration::MAX, Duration::MAX, None), Err(Stop::Deadline));
}

#[test]
fn delays_end_for_good_at_the_deadline() {
    assert_eq!(delays(policy(secs(1), 2.0, 99).deadline(secs(7))), [1, 2, 4].map(secs));
    let mut shrinking = policy(secs(8), 0.5, 99).deadline(secs(7)).delays();
    assert_eq!((shrinking.next(), shrinking.next()), (None, None));
}

#[test]
fn a_reset_starts_the_delay_and_the_attempts_over_but_not_the_deadline() {
    let mut schedule = policy(secs(1), 2.0, 3).deadline(secs(100)).start();
    for _ in 0..3 {
        let steps = [(); 4].map(|()| schedule.next_delay(secs(50), None));
        assert_eq!(steps, [Ok(secs(1)), Ok(secs(2)), Err(Stop::Attempts), Err(Stop::Attempts)]);
        schedule.reset();
    }
    assert_eq!(schedule.next_delay(secs(100), None), Err(Stop::Deadline));
}

#[test]
fn a_reset_starts_decorrelated_jitter_over_with_new_draws() {
    let mut schedule = policy(secs(1), 2.0, 99).jitter(Jitter::Decorrelated).seed(4).start();
    let firsts = [(); 2].map(|()| {
        schedule.reset();
        [(); 50].map(|()| schedule.next_delay(secs(0), None).unwrap())[0]
    });
    assert!(firsts[0] != firsts[1] && firsts.iter().all(|&first| first <= secs(3)), "{firsts:?}");
}
