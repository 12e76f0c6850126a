//! The `Retry-After` header.

use core::time::Duration;
use std::time::SystemTime;

/// Reads the value of a `Retry-After` header: whole seconds, or an HTTP date. Needs the `http` feature.
///
/// A date gives the time from `now` until then, which is zero if it has passed. Anything else gives `None`.
///
/// ```
/// use inferkit_retry::{Verdict, parse_retry_after};
/// use std::time::{Duration, SystemTime};
///
/// fn verdict(status: u16, retry_after: Option<&str>) -> Verdict {
///     match status {
///         408 | 429 | 500 | 502..=504 => retry_after
///             .and_then(|header| parse_retry_after(header, SystemTime::now()))
///             .map_or(Verdict::Retry, Verdict::RetryAfter),
///         _ => Verdict::GiveUp,
///     }
/// }
///
/// assert_eq!(verdict(429, Some("120")), Verdict::RetryAfter(Duration::from_secs(120)));
/// assert_eq!(verdict(503, Some("Sun, 06 Nov 1994 08:49:37 GMT")), Verdict::RetryAfter(Duration::ZERO));
/// assert_eq!(verdict(503, Some("soon")), Verdict::Retry);
/// assert_eq!(verdict(404, None), Verdict::GiveUp);
/// ```
pub fn parse_retry_after(header: &str, now: SystemTime) -> Option<Duration> {
    let header = header.trim();
    if !header.is_empty() && header.bytes().all(|byte| byte.is_ascii_digit()) {
        // Digits can only fail by overflowing, and a server that asks for that long must not be retried at once.
        return Some(Duration::from_secs(header.parse().unwrap_or(u64::MAX)));
    }
    Some(httpdate::parse_http_date(header).ok()?.duration_since(now).unwrap_or_default())
}
