//! A regulator's value between its samples.

/// How far the curve may leave the two samples around it, as a share of the largest change nearby.
/// A parabola's peak needs 1/8; a cubic through noisy, unevenly spaced samples would go far beyond.
const OVERSHOOT: f64 = 0.25;

/// The cubic through the four `(time, value)` samples around `time`, or through all if there are
/// fewer. It is level before the first sample and after the last, and 0 if there are none.
pub fn cubic(samples: &[(f64, f64)], time: f64) -> f64 {
    let next = samples.partition_point(|sample| sample.0 <= time);
    if next == 0 || next == samples.len() {
        return samples.get(next.max(1) - 1).map_or(0.0, |sample| sample.1);
    }
    let first = next.saturating_sub(2).min(samples.len().saturating_sub(4));
    let near = &samples[first..samples.len().min(first + 4)];
    let lagrange = |&(at, value): &(f64, f64)| {
        let others = near.iter().filter(|other| other.0 != at);
        let weight: f64 = others.map(|o| (time - o.0) / (at - o.0)).product();
        value * weight
    };
    let changes = near.windows(2).map(|pair| (pair[1].1 - pair[0].1).abs());
    let margin = OVERSHOOT * changes.fold(0.0, f64::max);
    let (before, after) = (samples[next - 1].1, samples[next].1);
    let value: f64 = near.iter().map(lagrange).sum();
    value.clamp(before.min(after) - margin, before.max(after) + margin)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cubic_is_reproduced_at_uneven_times() {
        let curve = |t: f64| 1.0 + t - 0.3 * t * t + 0.02 * t * t * t;
        let samples = [0.0, 0.5, 1.5, 3.0, 4.0, 6.0].map(|t| (t, curve(t)));
        for time in (0..=60).map(|i| f64::from(i) / 10.0) {
            assert!((cubic(&samples, time) - curve(time)).abs() < 1e-12);
        }
    }

    #[test]
    fn noise_in_close_samples_is_not_blown_up_over_a_long_gap() {
        let samples = [(0.0, 0.0), (0.1, 1.0), (0.2, 0.0), (48.0, 0.0)];
        assert!(cubic(&samples, 24.0).abs() <= OVERSHOOT);
    }

    #[test]
    fn few_samples_give_a_line_or_a_level() {
        let samples = [(1.0, 2.0), (3.0, 6.0)];
        let values = [0.0, 2.0, 5.0].map(|time| cubic(&samples, time));
        assert_eq!(values, [2.0, 4.0, 6.0]);
        assert_eq!(cubic(&[], 1.0), 0.0);
    }
}
