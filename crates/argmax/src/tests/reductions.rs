//! `argmax`, `top_k`, `log_sum_exp` and `get`.

use std::vec;
use std::vec::Vec;

use fastrand::Rng;

use super::cases::{Case, DTYPES, awkward, levels, shaped, spoil};
use super::model;

fn check(case: &Case, k: usize) {
    let entries = case.entries();
    let ranked = model::ranked(entries.clone());
    let want_sum = ranked.as_deref().map(model::log_sum_exp);
    let (mut best, mut sums) = (Vec::new(), Vec::new());
    for level in levels() {
        let logits = case.logits(level);
        assert_eq!(logits.argmax(), ranked.clone().map(|ranked| ranked[0].0 as usize), "{logits:?} on {level:?}");

        let found = logits.top_k(k, &mut best).map(|()| best.iter().map(|s| (s.token, s.logit)).collect::<Vec<_>>());
        let want = ranked.clone().map(|ranked| ranked.into_iter().take(k).collect());
        assert!(found == want, "top_k({k}) of {logits:?} on {level:?}");
        assert!(found.is_ok() || best.is_empty());

        match (logits.log_sum_exp(), want_sum) {
            (Ok(sum), Ok(want)) => {
                let close = sum == want as f32 || (f64::from(sum) - want).abs() < 1e-6 + want.abs() * 1e-7;
                assert!(close, "{sum} is not {want} for {logits:?} on {level:?}");
                sums.push(sum);
            }
            (found, want) => assert_eq!(found.err().as_ref(), want.err()),
        }
    }
    assert!(sums.iter().all(|sum| sum.to_bits() == sums[0].to_bits()), "{sums:?}");

    let logits = case.logits(levels()[0]);
    for token in (0..300).chain([u32::MAX]) {
        let want = entries.binary_search_by_key(&token, |entry| entry.0).ok().map(|at| entries[at].1);
        let found = logits.get(token);
        assert!(found == want || found.zip(want).is_some_and(|(a, b)| a.is_nan() && b.is_nan()));
    }
}

fn check_random(rng: &mut Rng, len: usize) {
    for dtype in DTYPES {
        let mut values = if rng.bool() { shaped(rng, len) } else { awkward(rng, len) };
        if rng.u8(..4) == 0 {
            spoil(rng, &mut values);
        }
        let k = [0, 1, 2, 50, rng.usize(..len + 2), rng.usize(..1100), usize::MAX][rng.usize(..7)];
        check(&Case::random(rng, dtype, &values), k);
    }
}

#[test]
fn every_short_length_agrees_with_a_plain_loop() {
    let mut rng = Rng::with_seed(1);
    (0..=530).for_each(|len| check_random(&mut rng, len));
}

#[test]
fn lengths_around_the_edges_of_blocks_groups_and_parts_agree_with_a_plain_loop() {
    let mut rng = Rng::with_seed(2);
    for edge in [768, 1024, 2048, 4096, 4352, 8192, 16_384, 16_640, 32_768, 65_536] {
        [edge - 1, edge, edge + 1, edge + rng.usize(2..256)].into_iter().for_each(|len| check_random(&mut rng, len));
    }
}

#[test]
fn the_first_of_two_maxima_or_two_nans_is_found_wherever_it_is() {
    const LEN: usize = 600;
    let rows = [(-3.0, -2.0), (-2.0, 5.0), (1.0, 2.0), (-1.0, -0.0), (1.0, f32::NAN), (-1.0, -f32::NAN)];
    for (dtype, (rest, odd)) in DTYPES.into_iter().flat_map(|dtype| rows.map(|row| (dtype, row))) {
        for at in 0..LEN {
            let mut values = [rest; LEN];
            // The second differs in sign where that makes no difference.
            values[(at * 7 % LEN).max(at)] = if odd == 0.0 || odd.is_nan() { -odd } else { odd };
            values[at] = odd;
            let case = Case::plain(dtype, &values, at % 4);
            let want = model::ranked(case.entries()).map(|ranked| ranked[0].0 as usize);
            levels().into_iter().for_each(|level| assert_eq!(case.logits(level).argmax(), want, "{dtype} {level:?}"));
        }
    }
}

#[test]
fn the_lowest_value_wins_where_it_is_all_that_is_allowed() {
    let mut mask = vec![0; 400];
    mask[300..].fill(0xffff_0000);
    for dtype in DTYPES {
        let mut values = vec![f32::NEG_INFINITY; 400 * 32];
        values[..9616].fill(7.0);
        let case = Case::plain(dtype, &values, 0);
        for level in levels() {
            assert_eq!(case.logits(level).allow(&mask).argmax(), Ok(9616));
        }
    }
}

#[test]
fn a_sparse_mask_is_read_to_the_end_of_a_large_vocabulary() {
    let values = Vec::from_iter((0..151_936).map(|token| token as f32));
    let (case, allowed) = (Case::plain(DTYPES[0], &values, 0), [151_935, 131_072, 67_584, 65_536, 65_535, 2_048, 0]);
    let (mut mask, mut best) = (vec![0; values.len() / 32], Vec::new());
    allowed.iter().for_each(|token| mask[*token as usize / 32] |= 1 << (token % 32));
    for level in levels() {
        case.logits(level).allow(&mask).top_k(10, &mut best).unwrap();
        assert_eq!(Vec::from_iter(best.iter().map(|scored| scored.token)), allowed);
    }
}

#[test]
fn a_third_mask_or_list_is_an_error_but_an_empty_list_takes_no_room() {
    let logits = crate::Logits::new(&[4u8, 3, 2, 1, 0]).allow(&[0b11110]).allow(&[0b11101]);
    let logits = logits.forbid(&[]).forbid(&[2]).forbid(&[3]).forbid(&[]);
    assert_eq!((logits.argmax(), logits.get(4)), (Ok(4), Some(0.0)));
    for third in [logits.allow(&[!0]), logits.forbid(&[9]).forbid(&[])] {
        let errors = [third.argmax().err(), third.top_k(1, &mut Vec::new()).err(), third.log_sum_exp().err()];
        assert_eq!((errors, third.get(4)), ([const { Some(crate::Error::TooManyMasks) }; 3], None));
    }
}

#[test]
#[cfg(target_pointer_width = "64")]
fn a_row_that_a_u32_cannot_number_is_refused_before_it_is_read() {
    let mut logits = crate::Logits::new(&[1u8, 2]);
    logits.row = logits.row.claiming(1 << 32);
    assert_eq!(logits.argmax(), Err(crate::Error::TooLong { len: 1 << 32 }));
    assert_eq!(logits.truncate(2).argmax(), Ok(1));
}
