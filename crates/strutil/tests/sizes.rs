//! Parsing and printing `ByteSize`.

#[path = "properties/sizes.rs"]
mod property;

use fastrand::Rng;
use inferkit_strutil::ByteSize;

fn bytes(text: &str) -> u64 {
    text.parse::<ByteSize>().unwrap().0
}

fn refusal(text: &str) -> String {
    text.parse::<ByteSize>().unwrap_err().to_string()
}

#[test]
fn each_unit_has_its_value_in_both_conventions() {
    for (letter, power) in "KMGTPE".chars().zip(1..) {
        for (ending, base) in [("", 1000_u64), ("B", 1000), ("i", 1024), ("iB", 1024)] {
            let text = format!("3{letter}{ending}");
            assert_eq!([bytes(&text), bytes(&text.to_lowercase())], [3 * base.pow(power); 2], "{text}");
            assert_eq!(ByteSize::parse_binary(&text), Ok(ByteSize(3 << (10 * power))), "{text}");
        }
    }
}

#[test]
fn sizes_are_read_as_people_type_them() {
    for text in ["1500", "1_500", "+1500", "1500.0", "1500 B", "1500 Bytes", "1.5kB", " 1.50\u{a0}KB\r\n", ".0015M"] {
        assert_eq!(bytes(text), 1500, "{text:?}");
    }
}

#[test]
fn decimals_are_exact_and_a_part_of_a_byte_is_dropped() {
    assert_eq!(bytes("4.1GB"), 4_100_000_000);
    assert_eq!(bytes("0.1KiB"), 102);
    assert_eq!(bytes("18.446744073709551615EB"), u64::MAX);
    assert_eq!(bytes(&format!("15.{}EiB", "9".repeat(100))), u64::MAX);

    // 2^-60 written in full. Its last digit decides.
    let one_byte = "0.000000000000000000867361737988403547205962240695953369140625EiB";
    assert_eq!((bytes(one_byte), bytes(&one_byte.replace("25EiB", "24EiB"))), (1, 0));
}

#[test]
fn a_refusal_quotes_the_text_and_names_the_cause() {
    for (texts, cause) in [
        (
            &["", "GB", ".", "-1KB", "1 5GB", "1.2.3", "1e9", "0x10", "1_", "++1", "1G B", "NaN", "１"][..],
            "is not a size",
        ),
        (&["1,5GB", "1,000"], "has a comma"),
        (&["1ZB", "1 iB", "1GBB", "1Gbit", "1é"], "unknown unit"),
        (&["1.5", "0.9B"], "not a whole number of bytes"),
        (&["16EiB", "18446744073709551616", "184467440737095516159", "18.446744073709551616EB"], "the largest size"),
    ] {
        for text in texts {
            let message = refusal(text);
            assert!(message.starts_with(&format!("\"{text}\" ")) && message.contains(cause), "{message}");
        }
    }
    assert!(refusal("1\u{1b}\u{202e}").starts_with(r#""1\u{1b}\u{202e}" "#));
    assert!(refusal(&"9".repeat(1 << 20)).starts_with(&format!("\"{}…\" ", "9".repeat(64))));
}

#[test]
fn a_megabyte_of_digits_parses_without_allocating() {
    let text = format!("{0}1.{0}1KB", "0".repeat(1 << 19));
    assert_eq!(allocation_counter::measure(|| assert_eq!(bytes(&text), 1000)).count_total, 0);
}

#[test]
fn display_rounds_into_the_next_unit() {
    let shown = [0, 1023, 1024, 1075, 1076, 1_048_524, 1_048_525, u64::MAX].map(|bytes| ByteSize(bytes).to_string());
    assert_eq!(shown, ["0 B", "1023 B", "1.0 KiB", "1.0 KiB", "1.1 KiB", "1023.9 KiB", "1.0 MiB", "16.0 EiB"]);
    for power in 2..=6 {
        assert!(ByteSize((1 << (10 * power)) - 1).to_string().starts_with("1.0 "));
    }
}

#[test]
fn a_precision_sets_the_decimals() {
    assert_eq!(format!("{0:.0}|{0:.3}|{1:.2}", ByteSize(1_048_575), ByteSize(5)), "1 MiB|1023.999 KiB|5 B");
    assert_eq!(format!("{:.99}", ByteSize(u64::MAX)), "15.9999999999999999991 EiB");
}

#[test]
fn any_text_parses_to_its_product_and_any_size_prints_close_to_itself() {
    let units = ["", " ", "B", "k", " MB", "GiB", "Ti", "pb", "EiB", "E", "x", ",", "\0"];
    let mut rng = Rng::with_seed(1);
    for _ in 0..10_000 {
        let [whole, fraction, size] = [(); 3].map(|()| rng.u64(..) >> rng.u32(..64));
        let point = rng.choice([".", ".", ".00", "", "_"]).unwrap();
        property::check(format!("{whole}{point}{fraction}{}", rng.choice(units).unwrap()).as_bytes());
        property::check(&size.to_be_bytes());
    }
}
