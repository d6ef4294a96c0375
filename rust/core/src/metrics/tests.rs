use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn rank(list: &[(f64, bool)], pairs: u64, hits: u64) -> crate::Result<Ranking> {
    let groups = list.iter().map(|&(score, hit)| (score, hit.into()));
    Ranking::new(groups, Count { pairs, hits })
}

#[test]
fn a_constant_score_is_chance() {
    for list in [
        &[(1.0, true), (1.0, false), (1.0, false), (1.0, false)][..],
        &[],
    ] {
        let ranking = rank(list, 4, 1).unwrap();
        assert_eq!(ranking.average_precision(), 0.25);
        assert_eq!(ranking.interpolated_precision(), 0.25);
        assert_eq!(ranking.early_precision(), 0.25);
        assert_eq!(ranking.auroc(), 0.5);
    }
}

#[test]
fn impossible_lists_are_refused() {
    assert!(rank(&[(f64::NAN, true)], 4, 1).is_err());
    assert!(rank(&[(2.0, true), (1.0, true)], 4, 1).is_err());
    assert!(rank(&[], 4, 0).is_err());
    assert!(rank(&[], 4, 4).is_err());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn areas_agree_with_their_definitions(
        mut list in prop::collection::vec(((0..12).prop_map(f64::from), any::<bool>()), 0..40),
    ) {
        let listed = list.len();
        list.extend([(-1.0, true), (-1.0, false), (-1.0, false)]);
        let scores_of = |class| list.iter().filter(move |p| p.1 == class).map(|p| p.0);
        let (hits, misses) = (scores_of(true).count(), scores_of(false).count());
        let (mut precision, mut wins) = (0.0, 0.0);
        for score in scores_of(true) {
            let reaching = |class| scores_of(class).filter(|&s| s >= score).count() as f64;
            precision += reaching(true) / (reaching(true) + reaching(false));
            let below = scores_of(false).map(|s| (score - s).clamp(-0.5, 0.5) + 0.5);
            wins += below.sum::<f64>();
        }
        let ranking = rank(&list[..listed], list.len() as u64, hits as u64).unwrap();
        prop_assert!((ranking.average_precision() - precision / hits as f64).abs() < 1e-12);
        prop_assert!((ranking.auroc() - wins / (hits * misses) as f64).abs() < 1e-12);
    }
}
