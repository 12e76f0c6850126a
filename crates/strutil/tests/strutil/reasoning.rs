//! A chat reply's reasoning, its headers, and the text that goes to a parser of tool calls.
//!
//! In a script, `|` ends a token. The words in `ADDED` and `SPECIAL` are added tokens where they stand alone.

use fastrand::Rng;
use inferkit_strutil::{Finish, Opening, Piece, Reply, Stops, Tags, Vocabulary};

const ADDED: [&str; 5] = ["<think>", "</think>", "<call>", "<turn>", "\n\n"];
const SPECIAL: [&str; 9] = ["[THINK]", "[/THINK]", "[pad]", "[ch]", "¦dsml¦", "#", "~", "$", "^"];

/// Harmony's markers are one character each in a script.
fn expand(word: &str) -> &str {
    match word {
        "#" => "<|channel|>",
        "~" => "<|message|>",
        "$" => "<|end|>",
        "^" => "<|start|>",
        _ => word,
    }
}

/// A reply, and the tokens of `script`.
fn start(tags: &Tags, stops: &[&str], prompt: &str, script: &str) -> (Reply, Vec<u32>) {
    let (prompt, script): (Vec<&str>, Vec<&str>) = (prompt.split('|').collect(), script.split('|').collect());
    let words = [&prompt[..], &script, &ADDED, &SPECIAL].concat();
    let pieces = words.iter().map(|&word| match word {
        _ if ADDED.contains(&word) => Piece::Added(word),
        _ if SPECIAL.contains(&word) => Piece::Special(expand(word)),
        _ => Piece::SentencePiece(word),
    });
    let ids: Vec<u32> = (0..(prompt.len() + script.len()) as u32).collect();
    let reply = Reply::new(pieces.collect(), Stops::new(stops).unwrap());
    (reply.tags_after(tags.clone(), &ids[..prompt.len()]), ids[prompt.len()..].to_vec())
}

/// The reasoning, the answer and the other sections' text.
fn drain((mut reply, tokens): (Reply, Vec<u32>)) -> [String; 3] {
    let mut texts = <[String; 3]>::default();
    for token in tokens.into_iter().map(Some).chain([None]) {
        let delta = match token {
            Some(token) => reply.push(token),
            None => reply.finish(),
        };
        delta.parts().for_each(|part| texts[part.section.map_or(1, |section| 2 * section.min(1))] += part.text);
    }
    texts
}

fn run(tags: &Tags, prompt: &str, script: &str) -> [String; 3] {
    drain(start(tags, &[], prompt, script))
}

fn think() -> Tags {
    Tags::with_reasoning([("<think>", "</think>")]).unwrap()
}

fn with_calls() -> Tags {
    let openings = [Opening::Anywhere("<call>"), Opening::Anywhere("<¦dsml¦>"), Opening::InAnswer("<fn=")];
    think().calls(openings.into_iter().chain([Opening::AtStart("{")])).unwrap()
}

#[test]
fn reasoning_opens_once_at_the_start_and_loses_its_line_feeds() {
    for (script, expected) in [
        (" \n|<think>|\n\n| a\n|\nb \n|\n|</think>|\n\n|  4\n", [" a\n\nb ", "  4\n", ""]),
        ("<think>|\n|<think>|\na|<think>|</think>|b", ["a<think>", "b", ""]),
        ("<think>|a|</think>|<think>|b|</think>", ["a", "<think>b</think>", ""]),
        ("Use |<think>|.", ["", "Use <think>.", ""]),
        ("\n| 4", ["", "\n 4", ""]),
        ("[pad]|<think>|a|[pad]|\n", ["a", "", ""]),
    ] {
        assert_eq!(run(&think(), "", script), expected, "{script:?}");
    }
}

#[test]
fn a_tag_that_is_an_added_token_is_text_in_other_tokens_and_is_not_held_back() {
    assert_eq!(run(&think(), "", "<think>|a</think>|</think>|b"), ["a</think>", "b", ""]);
    let (mut reply, tokens) = start(&with_calls(), &[], "", "<thi|nk><ca|ll>");
    assert_eq!(
        tokens.iter().map(|&token| reply.push(token).text.to_owned()).collect::<Vec<_>>(),
        ["<thi", "nk><ca", "ll>"]
    );
}

#[test]
fn a_special_token_that_completes_no_tag_is_hidden_unless_special_tokens_are_shown() {
    let tags = Tags::with_reasoning([("[ch]thought", "[/THINK]")]).unwrap();
    assert_eq!(run(&tags, "", "[ch]|thou|ght\na|[ch]|[/THINK]|b|[/THINK]"), ["a", "b", ""]);
    assert_eq!(run(&tags, "", "[ch]|thou|sand"), ["", "thousand", ""]);
    let (reply, tokens) = start(&tags, &[], "", "[ch]|thought|a|[pad]|[/THINK]|b|[/THINK]");
    assert_eq!(drain((reply.show_special(true), tokens)), ["a[pad]", "b[/THINK]", ""]);
}

#[test]
fn the_prompt_may_open_continue_or_close_the_reasoning() {
    for (prompt, expected) in [
        ("<turn>|bot\n|<think>|\n", ["a", "b"]),
        ("Q: |<think>", ["a", "b"]),
        ("<turn>|bot\n|<think>|So|\n\n|,", ["\na", "b"]),
        ("<turn>|bot\n|<think>|What is |<think>", ["\na", "b"]),
        ("<turn>|bot\n|<think>|</think>|\n", ["", "a</think>b"]),
        ("<turn>|</think>", ["", "a</think>b"]),
        ("<turn>|me\n|<think>|<turn>|bot\n", ["", "\na</think>b"]),
        ("<turn>|bot\nThe tag |<think>| is", ["", "\na</think>b"]),
    ] {
        assert_eq!(run(&think(), prompt, "\na|</think>|b")[..2], expected, "{prompt:?}");
        let (reply, tokens) = start(&Tags::default(), &[], "", "\na|</think>|b");
        assert_eq!(drain((reply.tags(think(), &prompt.replace('|', "")), tokens))[..2], expected, "{prompt:?}");
    }
    assert_eq!(run(&think(), "<turn>|bot\n<think>", "a"), ["", "a", ""]);
    assert_eq!(run(&think(), "<turn>|<think>|</think>", "<think>|a"), ["", "<think>a", ""]);
}

#[test]
fn a_continued_thought_keeps_its_first_space() {
    for (prompt, expected) in [("<turn>|<think>", "add"), ("<turn>|<think>|First,", " add")] {
        let (reply, tokens) = start(&think(), &[], prompt, "▁add");
        assert_eq!(drain((reply.trim_first(true), tokens))[0], expected);
    }
}

#[test]
fn another_section_ends_an_unclosed_thought() {
    let tags = Tags::with_reasoning([("<think>", "</think>"), ("<call>", "</call>")]).unwrap();
    assert_eq!(run(&tags, "", "<think>|Hm.\n|<call>|f|</call>|\n|<think>"), ["Hm.", "<think>", "f"]);
}

#[test]
fn the_calls_section_has_the_text_as_it_was_written() {
    for (script, expected) in [
        ("Yes. \n|<call>|f|[pad]|</think>", ["", "Yes.", " \n<call>f[pad]</think>"]),
        ("<think>|Hm. \n|<|¦dsml¦|>f", ["Hm. ", "", "<¦dsml¦>f"]),
        ("a |<|¦dsml¦|b ", ["", "a <b ", ""]),
        ("<think>|{ <fn=f|</think>|\na {} <f|n=g", ["{ <fn=f", "a {}", " <fn=g"]),
        ("<think>|</think>|\n\n| {}", ["", "", " {}"]),
        ("\n|{}", ["", "", "\n{}"]),
    ] {
        assert_eq!(run(&with_calls(), "", script), expected, "{script:?}");
    }
    assert_eq!([think(), Tags::harmony(), Tags::default()].map(|tags| tags.calls_section()), [1, 1, 0]);
}

#[test]
fn a_stop_counts_only_in_what_turns_out_to_be_the_answer() {
    let run = |script: &str| drain(start(&with_calls(), &["\n"], "", script));
    assert_eq!(run("\n|<think>|a\nb\n|</think>|\n|4|\n|<call>|\n"), ["a\nb", "4", "\n<call>\n"]);
    assert_eq!([run("4|\n|5"), run("4|\n")], [["", "4", ""]; 2]);
    assert_eq!(run(" |\n|4"), ["", " ", ""]);
}

#[test]
fn a_stop_token_is_ordinary_in_the_reasoning() {
    let (reply, tokens) = start(&think(), &[], "<think>", "!|</think>|a");
    let mut reply = reply.stop_tokens(&tokens[..2]);
    assert_eq!([0, 1, 2, 0].map(|at| reply.push(tokens[at]).finish), [None, None, None, Some(Finish::End(tokens[0]))]);
}

#[test]
fn line_feeds_are_reported_when_they_are_output_or_dropped() {
    let (mut reply, tokens) = start(&think(), &[], "<think>", "a|\n|b|\n|</think>");
    assert_eq!(tokens.iter().map(|&token| reply.push(token).tokens.end).collect::<Vec<_>>(), [1, 1, 3, 3, 5]);
}

#[test]
fn the_count_has_the_tags_and_the_budget_does_not() {
    let gemma = Tags::with_reasoning([("[ch]thought", "[/THINK]")]).unwrap();
    for (tags, prompt, script, counts, spent_after) in [
        (think(), "", "\n|<think>|a|b|</think>|c", &[0, 1, 2, 3, 4, 4][..], Some(3)),
        (think(), "<think>", "a|<0xC3>|<0xA9>", &[1, 2, 3], Some(2)),
        (with_calls(), "<think>", "a|<call>|b", &[1, 1, 1], None),
        (gemma, "", "[ch]|thought|a|b", &[0, 2, 3, 4], Some(3)),
        (
            Tags::harmony(),
            "",
            "#|analysis|~|a|b|$|^|assistant|#|final|~|c",
            &[0, 0, 3, 4, 5, 6, 6, 6, 6, 6, 6, 6],
            Some(4),
        ),
    ] {
        let (mut reply, tokens) = start(&tags, &[], prompt, script);
        let after = |&token: &u32| (reply.push(token).finish, reply.reasoning_token_count(), reply.has_thought_for(2));
        let steps: Vec<_> = tokens.iter().map(after).collect();
        assert_eq!(steps.iter().map(|step| step.1).collect::<Vec<_>>(), counts, "{script:?}");
        assert_eq!(steps.iter().position(|step| step.2), spent_after, "{script:?}");
    }
}

#[test]
fn harmonys_headers_are_never_output() {
    let tags = Tags::harmony().calls([Opening::InHeader("to=")]).unwrap();
    for (prompt, script, expected) in [
        (
            "^|assistant",
            "#|analysis|~|a\n|$|^|assistant|#| analysis|~|b|$|^|assistant|#|final json|~|to=c",
            ["a\nb", "to=c", ""],
        ),
        ("^|assistant", "#|analysis|~|a|#|final|~|b|$|^|assistant|#|fin", ["a", "b", ""]),
        (
            "^|assistant",
            "#|commentary|~|Wait.|$|^|assistant| to|=f|#|x|~|{}",
            ["", "Wait.", "to=f<|channel|>x<|message|>{}"],
        ),
        ("^|user|~|to=|$|^|assistant|#|final|~", "a", ["", "a", ""]),
        ("^|assistant|#|analysis|~|So", "\na", ["\na", "", ""]),
        ("^|assistant|#|analysis", "~|a", ["a", "", ""]),
    ] {
        assert_eq!(run(&tags, prompt, script), expected, "{script:?}");
    }
    assert_eq!(run(&Tags::harmony(), "", " to=run_analysis|#|commentary|~|{}"), ["", "{}", ""]);

    let (reply, tokens) = start(&tags, &[], "", "#|▁analysis|~|▁a|▁b|$|#|▁final|~|▁c");
    assert!(reply.is_reasoning());
    assert_eq!(drain((reply.trim_first(true), tokens)), ["a b", "c", ""]);
}

#[test]
fn compiled_tags_serve_another_vocabulary_too() {
    let tags = think().compile(&Vocabulary::from_iter([]));
    assert_eq!((run(&tags, "", "<think>|a</think>"), &tags), (["a</think>", "", ""].map(String::from), &think()));
}

/// What the rules make of a whole text, where `<` and `>` are the reasoning's tags, `@` opens a call anywhere, `fn` in
/// the answer, and `{` at its start.
fn plainly(text: &str, stop: &str) -> [String; 3] {
    let (mut thought, mut rest) = ("", text);
    if let Some(inside) = text.trim_start().strip_prefix('<') {
        (thought, rest) = inside.split_at(inside.find(['>', '@']).unwrap_or(inside.len()));
        thought = thought.trim_start_matches(['<', '\n']).trim_end_matches('\n');
        rest = rest.strip_prefix('>').map_or(rest, |rest| rest.trim_start_matches('\n'));
    }
    let call =
        [rest.find('@'), rest.find("fn"), rest.trim_start().starts_with('{').then_some(0)].into_iter().flatten().min();
    let (answer, calls) = rest.split_at(call.map_or(rest.len(), |at| rest[..at].trim_end().len()));
    answer.split_once(stop).map_or([thought, answer, calls], |(answer, _)| [thought, answer, ""]).map(String::from)
}

#[test]
fn any_cutting_of_any_text_follows_the_rules() {
    let openings = [Opening::Anywhere("@"), Opening::InAnswer("fn"), Opening::AtStart("{")];
    let (tags, mut rng) = (Tags::with_reasoning([("<", ">")]).unwrap().calls(openings).unwrap(), Rng::with_seed(1));
    for _ in 0..10_000 {
        let word = |rng: &mut Rng, len: usize| -> String {
            (0..len)
                .map(|_| {
                    *rng.choice(&["<", "<", ">", "\n", "\n", "\n", " ", "a", "a", "é", "f", "n", "@", "{"]).unwrap()
                })
                .collect()
        };
        let lens = [rng.usize(..14), rng.usize(1..3)];
        let [text, stop] = lens.map(|len| word(&mut rng, len));
        let tokens: Vec<&[u8]> = text.as_bytes().chunks(rng.usize(1..5)).collect();
        let reply = Reply::new(tokens.iter().map(|token| Piece::Bytes(token)).collect(), Stops::new([&stop]).unwrap());
        let said = drain((reply.tags(tags.clone(), ""), (0..tokens.len() as u32).collect()));
        assert_eq!(said, plainly(&text, &stop), "{text:?} with the stop {stop:?}");
    }
}
