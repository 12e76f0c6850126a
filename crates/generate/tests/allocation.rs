//! What allocates.

use inferkit_generate::{Format, Logits, Model, Piece, Runtime, Scratch};

fn model() -> Model {
    let added = ["<think>", "</think>", "<tool_call>"].map(Piece::Added);
    let words = ["Hm", "Ċ", "{\"name\":\"f\",\"arguments\":{\"a\":\""].map(Piece::ByteLevel);
    Model::new(added.into_iter().chain(words).collect(), &[], Runtime::LlamaCpp)
        .chat_template("<think>")
        .calls(Format::Hermes)
}

#[test]
fn the_servers_own_fields_cost_no_memory() {
    let messages = vec![r#"{"role": "user", "content": "caf\u00e9\n"}"#; 10_000].join(",");
    let unknown: String = (0..10_000).map(|n| format!(r#""field {n}": [],"#)).collect();
    let (model, large) = (model(), format!(r#"{{{unknown} "messages": [{messages}], "top_k": 3}}"#));
    let bytes = |body: &str| {
        allocation_counter::measure(|| assert_eq!(model.chat(body).unwrap().settings().top_k, 3)).bytes_total
    };
    // The first request also lists the fields' names.
    let [_, small, large] = [r#"{"top_k": 3}"#, r#"{"top_k": 3}"#, &large].map(bytes);
    assert!(large <= small + 64, "{large} against {small}");
}

#[test]
fn a_warm_step_allocates_only_as_the_history_grows() {
    let body = r#"{"tools": [{"function": {"name": "f"}}], "stop": "\nUser:", "logprobs": 2}"#;
    let (mut generation, mut scratch) = (model().chat(body).unwrap().start(&[3; 5000]).unwrap(), Scratch::default());
    let mut step = |wanted: usize| {
        let mut row = [0.0_f32; 6];
        row[wanted] = 50.0;
        assert_eq!(generation.step(Logits::new(&row), &mut scratch).unwrap().finish, None);
    };
    // The history doubles as it grows, so after this it has room for all that follows.
    [0].into_iter().chain([3; 1100]).for_each(&mut step);
    // The reasoning, the answer, and a call's argument.
    for (opening, cycle) in [(&[][..], [3, 4]), (&[1], [3, 4]), (&[2, 5], [3, 3])] {
        opening.iter().chain(cycle.iter().cycle().take(8)).for_each(|&token| step(token));
        let memory = allocation_counter::measure(|| cycle.into_iter().cycle().take(250).for_each(&mut step));
        assert_eq!(memory.count_total, 0, "after {opening:?}");
    }
}
