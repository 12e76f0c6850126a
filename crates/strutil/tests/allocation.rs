//! What allocates, and how much is kept.

use std::io::Write;

use fastrand::Rng;
use inferkit_strutil::{
    ByteSize, Piece, Reply, Stops, Tags, TextStream, Vocabulary, braced, pretty_count, pretty_size,
};

#[test]
fn a_vocabulary_takes_eight_bytes_an_id_and_a_clone_takes_none() {
    let mut vocabulary = None;
    let memory =
        allocation_counter::measure(|| vocabulary = Some(Vocabulary::from_iter([Piece::ByteLevel("Ġab"); 1025])));
    assert!(memory.bytes_current < 1025 * (8 + 3) + 128, "{memory:?}");
    let memory = allocation_counter::measure(|| assert_eq!(vocabulary.clone().unwrap().visible_first(7), b" ab"));
    assert_eq!(memory.count_total, 0);
}

#[test]
fn the_memory_of_a_huge_push_is_given_back() {
    let stops = Stops::new(["</s>"]).unwrap();
    let calls: [fn(&mut TextStream) -> bool; 3] = [
        |stream| stream.push(b"a").text == "a",
        |stream| stream.push("é".as_bytes()).text == "é",
        |stream| stream.finish().text.is_empty(),
    ];
    for (filler, width) in [(b'a', 1), (0xff, 3)] {
        let huge = vec![filler; 70_000];
        for call in calls {
            let mut stream = TextStream::new(stops.clone());
            let memory = allocation_counter::measure(|| {
                assert_eq!(stream.push(&huge).text.len(), 70_000 * width);
                assert!(call(&mut stream));
            });
            assert!(memory.bytes_current < 2000, "{memory:?}");
        }
    }
}

#[test]
fn a_stream_that_only_gets_huge_pushes_keeps_its_buffer() {
    let (mut stream, huge) = (TextStream::default(), vec![0xff; 100_000]);
    let mut push = || assert_eq!(stream.push(&huge).text.len(), 300_000);
    push();
    assert_eq!(allocation_counter::measure(push).count_total, 0);
}

#[test]
fn memory_is_linear_in_the_stops() {
    let mut rng = Rng::with_seed(4);
    for (count, chars) in [(1, 20_000), (2000, 10)] {
        let stops: Vec<String> = (0..count).map(|_| (0..chars).map(|_| rng.char(..)).collect()).collect();
        let (bytes, mut compiled) = (stops.concat().len(), None);
        let memory = allocation_counter::measure(|| compiled = Some(Stops::new(&stops)));
        assert!(memory.bytes_current as usize <= 23 * bytes + (256 << 10), "{memory:?} for {bytes} bytes");
    }
}

#[test]
fn a_warm_stream_allocates_nothing() {
    let mut stream = TextStream::new(Stops::new(["</s>", "\n\nUser:"]).unwrap());
    let tokens: [&[u8]; 7] = [b"Hello", b" <", b"/b>\n\nUse", b"ful \xE8", b"\xAF", b"\xAD\xFF", b"<"];
    let mut pass =
        || tokens.iter().map(|token| stream.push(token).text.len()).sum::<usize>() + stream.finish().text.len();
    let length = pass();
    assert_eq!(allocation_counter::measure(|| assert_eq!(pass(), length)).count_total, 0);
}

#[test]
fn a_reply_allocates_nothing_for_ordinary_tokens() {
    let words: [&[u8]; 8] =
        [b"Hello", b" extraordinarily", b"<", b"think>", b"a</think>\nb<think></think>", b"\n", b"\xE8\xAF", b"\xAD"];
    let pieces = words.map(Piece::Bytes).into_iter().chain([Piece::Special("<think>"), Piece::Special("<pad>")]);
    let tags = Tags::new([("<think>", "</think>")]).unwrap();
    let (mut reply, mut rng) =
        (Reply::new(pieces.collect(), Stops::new(["\nUser:"]).unwrap()).tags(tags, ""), Rng::with_seed(5));
    let memory = allocation_counter::measure(|| {
        (0..10_000).for_each(|_| assert_eq!(reply.push(rng.u32(..11)).finish, None));
        // Tokens with no text wait behind the line feed.
        [4, 0, 5].into_iter().chain([9; 10_000]).for_each(|token| assert_eq!(reply.push(token).finish, None));
        assert!(reply.finish().tokens.len() > 10_000);
    });
    assert_eq!(memory.count_total, 0);
}

#[test]
fn a_reply_stops_growing_when_the_held_text_does() {
    const LONG: usize = 50_000;
    let long = "a".repeat(LONG) + "b";
    for (stop, tag) in [(&*long, "c"), ("c", &long)] {
        let reply = Reply::new([Piece::Bytes(b"a")].into_iter().collect(), Stops::new([stop]).unwrap());
        let mut reply = reply.tags(Tags::new([(tag, "")]).unwrap(), "");
        let mut push = |count: usize| (0..count).map(|_| reply.push(0).text.len()).sum::<usize>();
        assert_eq!(push(LONG + 2), 2);
        assert_eq!(allocation_counter::measure(|| assert_eq!(push(3 * LONG), 3 * LONG)).count_total, 0);
    }
}

#[test]
fn no_formatter_allocates() {
    let mut line = [0; 512];
    let (size, count, short) = (pretty_size(u64::MAX), pretty_count(u64::MAX), ByteSize(u64::MAX));
    let memory = allocation_counter::measure(|| {
        write!(&mut line[..], "{size:>70} {count:^70} {short:12.3} {:>300}", braced(&[1.5; 50])).unwrap();
    });
    assert_eq!(memory.count_total, 0);
}

#[test]
fn a_megabyte_of_digits_parses_without_allocating() {
    let text = format!("{0}1.{0}1KB", "0".repeat(1 << 19));
    assert_eq!(allocation_counter::measure(|| assert_eq!(text.parse(), Ok(ByteSize(1000)))).count_total, 0);
}

#[test]
#[cfg(feature = "std")]
fn slots_cost_nothing_until_they_are_used() {
    let memory = allocation_counter::measure(|| {
        let ring = inferkit_strutil::CStrRing::new(usize::MAX);
        let kept = ["0", "1"].map(|text| std::sync::Arc::downgrade(&ring.keep(text).unwrap()));
        assert_eq!(kept.map(|string| string.upgrade().unwrap().to_str().unwrap().to_owned()), ["0", "1"]);
    });
    assert!(memory.bytes_max < 1000, "{memory:?}");
}
