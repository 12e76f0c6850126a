//! Each error says what was found and what would be valid.

use inferkit_argmax::{DType, Logits, Sampler, Sampling, Scratch, argmax};

#[test]
fn a_bad_row_is_named() {
    let sampler = Sampler::new(Sampling::default()).unwrap();
    let infinite = [0.0, f32::INFINITY, f32::INFINITY];
    let errors = [
        (argmax::<u8>(&[]).err(), "there is no token to choose: the row is empty, or every entry is forbidden"),
        (argmax(&[0.0, f32::NAN]).err(), "logit 1 is NaN; a logit must be a number, unless skip_nan() leaves it out"),
        (
            sampler.sample(Logits::new(&infinite), 0.5, &mut Scratch::default()).err(),
            "logit 1 is +inf; sampling needs logits that are finite or -inf",
        ),
        (
            Logits::from_bytes(DType::BF16, &[0; 7]).err(),
            "a buffer of 7 bytes is no row of bf16: its length must be a multiple of 2",
        ),
        (
            Logits::new(&infinite).dequantize(1.0, 0).err(),
            "a row of f32 cannot be dequantized; only i16, u16, i8 and u8 can",
        ),
    ];
    for (error, message) in errors {
        assert_eq!(error.unwrap().to_string(), message);
    }
}

#[test]
fn a_bad_setting_is_named() {
    let base = Sampling::default;
    for (sampling, message) in [
        (base().temperature(-1.0), "temperature is -1.0; it must be finite and 0 or more"),
        (base().top_p(95.0), "top_p is 95.0; it must be from 0 to 1"),
        (base().min_p(-0.1), "min_p is -0.1; it must be from 0 to 1"),
        (base().repetition_penalty(0.0), "repetition_penalty is 0.0; it must be finite and above 0"),
        (base().frequency_penalty(f32::NEG_INFINITY), "frequency_penalty is -inf; it must be finite"),
        (base().presence_penalty(f32::NEG_INFINITY), "presence_penalty is -inf; it must be finite"),
        (base().bias(7, f32::INFINITY), "bias is inf for token 7; it must be finite or -inf"),
    ] {
        assert_eq!(Sampler::new(sampling).unwrap_err().to_string(), message);
    }
}

#[test]
fn nan_and_infinity_are_refused_in_every_setting() {
    let setters: [fn(Sampling, f32) -> Sampling; 7] = [
        Sampling::temperature,
        Sampling::top_p,
        Sampling::min_p,
        Sampling::repetition_penalty,
        Sampling::frequency_penalty,
        Sampling::presence_penalty,
        |sampling, bias| sampling.bias(0, bias),
    ];
    for (set, bad) in setters.into_iter().flat_map(|set| [(set, f32::NAN), (set, f32::INFINITY)]) {
        assert!(Sampler::new(set(Sampling::default(), bad)).is_err());
    }
}

#[test]
fn a_bad_argument_is_named() {
    let (sampler, logits) = (Sampler::new(Sampling::default()).unwrap(), Logits::new(&[1u8]));
    for uniform in [1.0, -0.5, f64::NAN] {
        let error = sampler.sample(logits, uniform, &mut Scratch::default()).unwrap_err();
        assert_eq!(error.to_string(), format!("uniform is {uniform:?}; it must be at least 0 and below 1"));
    }
    for scale in [0.0, -1.0, f32::INFINITY, f32::NAN] {
        let error = logits.dequantize(scale, 0).unwrap_err();
        assert_eq!(error.to_string(), format!("scale is {scale:?}; it must be finite and above 0"));
    }
}
