//! What holds for any text given to the parser.

use inferkit_iterranges::IterRanges;

/// A refusal is one short, printable line. Anything else round-trips, and its edges agree with `contains`.
pub(crate) fn check(data: &[u8]) {
    let text = String::from_utf8_lossy(data);
    let ranges = match text.parse::<IterRanges>() {
        Ok(ranges) => ranges,
        Err(error) => {
            let message = error.to_string();
            assert!(message.len() < 1000 && !message.contains(char::is_control), "{message:?}");
            return;
        }
    };

    let shown = ranges.to_string();
    assert!(shown.len() <= text.len() + 1, "{text:?} grew to {shown:?}");
    assert_eq!(shown.parse().as_ref(), Ok(&ranges));
    assert_eq!(shown.is_empty(), ranges.is_empty());

    let numbers = text.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse::<u64>().ok());
    for i in numbers.chain([0, u64::MAX]).flat_map(|i| [i.wrapping_sub(1), i]) {
        let next = i.wrapping_add(1);
        assert!(ranges.contains(i) || !(ranges.starts_at(i) || ranges.stops_at(i)), "{text:?} at {i}");
        let runs_on = ranges.contains(i) && !ranges.stops_at(i);
        let was_running = ranges.contains(next) && !ranges.starts_at(next);
        assert_eq!(runs_on, was_running, "{text:?} after {i}");
    }
}
