//! PFBNet's accumulation of a regulator's earlier values.

use crate::Result;
use crate::error::require;

/// Eq. 5: for each point that has `lags` earlier ones in its own series, the sum over
/// `j = 1..=lags` of `decay^(j-1)` times the point `j` steps before it.
///
/// `points` holds the series one after another, as rows of `genes` values, and `lengths` their
/// numbers of rows. The result has `length - lags` rows for each series that is long enough.
pub fn accumulate_lags(
    points: &[f64],
    genes: usize,
    lengths: &[usize],
    lags: usize,
    decay: f64,
) -> Result<Vec<f64>> {
    require(lags >= 1, "lags", "at least 1", lags)?;
    require((0.0..=1.0).contains(&decay), "decay", "from 0 to 1", decay)?;
    let expected = lengths.iter().sum::<usize>() * genes;
    require(points.len() == expected, "points", expected, points.len())?;

    let rows: usize = lengths.iter().map(|n| n.saturating_sub(lags)).sum();
    let mut accumulated = Vec::with_capacity(rows * genes);
    let mut first = 0;
    for &length in lengths {
        let point = |time: usize| &points[(first + time) * genes..][..genes];
        for time in lags..length {
            let start = accumulated.len();
            accumulated.extend_from_slice(point(time - lags));
            for later in time - lags + 1..time {
                for (sum, value) in accumulated[start..].iter_mut().zip(point(later)) {
                    *sum = *sum * decay + value;
                }
            }
        }
        first += length;
    }
    Ok(accumulated)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lags_decay_and_stay_within_their_series() {
        let points = [1.0, 2.0, 4.0, 8.0, 50.0, 100.0, 200.0, 300.0];
        let accumulated = accumulate_lags(&points, 1, &[4, 1, 3], 2, 0.5).unwrap();
        assert_eq!(accumulated, [2.5, 5.0, 250.0]);
    }

    #[test]
    fn a_bad_decay_is_named() {
        let error = accumulate_lags(&[], 1, &[], 1, 1.5).unwrap_err();
        assert_eq!(error.to_string(), "decay must be from 0 to 1, but is 1.5");
    }
}
