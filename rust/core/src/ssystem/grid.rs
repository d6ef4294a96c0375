//! The RK4 steps of several series, and regulators tabulated at their nodes.
//!
//! All series take their n-th step together, which gives the CPU independent work. Nodes are stored
//! in that order: every series' start, then for each step the midpoints and the ends.

use std::cmp::Reverse;
use std::ops::Range;

use super::interpolate::cubic;
use crate::error::{Result, require};

/// Kernels read a column in blocks of this many nodes, so it is padded.
pub(super) const NODE_BLOCK: usize = 8;
/// An interval longer than the median gets more steps in proportion, up to this factor.
const MOST_STRETCH: f64 = 8.0;

/// The base-2 logarithm of one regulator at every node of a [`Grid`].
#[derive(Debug, Clone)]
pub struct Column(pub(super) Vec<f32>);

/// One series' part in one step.
#[derive(Debug, Clone, Copy)]
pub(super) struct Stride {
    pub length: f32,
    /// The point at which it ends, if it ends at one.
    pub point: Option<u32>,
}

/// Where the steps fall. A *point* is a sampled time of a series. Points are numbered series by
/// series, first times included.
#[derive(Debug, Clone)]
pub struct Grid {
    times: Vec<Vec<f64>>,
    first_points: Vec<usize>,
    /// The series, those with most steps first, so that the ones still running are a prefix.
    pub(super) order: Vec<usize>,
    pub(super) strides: Vec<Stride>,
    /// Where each step begins in `strides`, and where the last one ends.
    pub(super) offsets: Vec<usize>,
    /// The series and the time of each node.
    nodes: Vec<(usize, f64)>,
}

impl Grid {
    /// Cuts each interval of each series into `steps`, or more if it is longer than the median.
    pub fn new(times: &[Vec<f64>], steps: usize) -> Result<Self> {
        require(steps > 0, "steps", "at least 1", steps)?;
        require(!times.is_empty(), "the number of series", "at least 1", 0)?;
        for series in times {
            let rises = series.is_sorted_by(|a, b| a < b && (b - a).is_finite());
            let (holds, found) = (rises && series.len() > 1, format_args!("{series:?}"));
            require(holds, "a series' times", "two or more, increasing", found)?;
        }
        let intervals = times.iter().flat_map(|series| series.windows(2));
        let mut gaps: Vec<f64> = intervals.map(|pair| pair[1] - pair[0]).collect();
        gaps.sort_by(f64::total_cmp);
        let median = gaps[(gaps.len() - 1) / 2];

        let mut first_points = vec![0];
        let mut plans = Vec::new();
        for series in times {
            let first = first_points[plans.len()];
            plans.push(plan(series, first, steps, median));
            first_points.push(first + series.len());
        }
        let mut order: Vec<usize> = (0..times.len()).collect();
        order.sort_by_key(|&series| Reverse(plans[series].len()));

        let mut nodes: Vec<_> = order.iter().map(|&s| (s, times[s][0])).collect();
        let (mut strides, mut offsets) = (Vec::new(), vec![0]);
        for step in 0..plans[order[0]].len() {
            let running = order.iter().map_while(|&s| Some((s, plans[s].get(step)?)));
            nodes.extend(
                running
                    .clone()
                    .map(|(s, (span, _))| (s, span.start.midpoint(span.end))),
            );
            nodes.extend(running.clone().map(|(s, (span, _))| (s, span.end)));
            strides.extend(running.map(|(_, (span, point))| Stride {
                length: (span.end - span.start) as f32,
                point: *point,
            }));
            offsets.push(strides.len());
        }
        Ok(Self {
            times: times.to_vec(),
            first_points,
            order,
            strides,
            offsets,
            nodes,
        })
    }

    /// The number of series.
    pub fn series(&self) -> usize {
        self.times.len()
    }

    /// The number of points in all series.
    pub fn points(&self) -> usize {
        self.first_points[self.series()]
    }

    /// The points of one series.
    pub fn points_of(&self, series: usize) -> Range<usize> {
        self.first_points[series]..self.first_points[series + 1]
    }

    /// The number of steps of the series that has most.
    pub fn steps(&self) -> usize {
        self.offsets.len() - 1
    }

    /// A column from `log_value(series, time)`.
    pub fn tabulate(&self, mut log_value: impl FnMut(usize, f64) -> f64) -> Column {
        let values = self.nodes.iter().map(|&(s, t)| log_value(s, t) as f32);
        Column(values.chain([0.0; NODE_BLOCK]).collect())
    }

    /// A column that is cubic between `log_values`, one for each point. NaN marks a missing one.
    pub fn interpolate(&self, log_values: &[f64]) -> Column {
        let known = |series: usize| -> Vec<(f64, f64)> {
            let values = log_values[self.points_of(series)].iter().copied();
            let samples = self.times[series].iter().copied().zip(values);
            samples.filter(|(_, value)| value.is_finite()).collect()
        };
        let samples: Vec<_> = (0..self.series()).map(known).collect();
        self.tabulate(|series, time| cubic(&samples[series], time))
    }

    /// The first of the nodes at which `step` starts, one for each series in `order`.
    #[inline]
    pub(super) fn start_node(&self, step: usize) -> usize {
        match step {
            0 => 0,
            _ => self.series() + self.offsets[step - 1] + self.offsets[step],
        }
    }

    /// The first of the midpoints of `step`, which its end nodes follow.
    #[inline]
    pub(super) fn middle_node(&self, step: usize) -> usize {
        self.series() + 2 * self.offsets[step]
    }
}

/// The steps of one series: the time that each spans, and the point at which it ends.
fn plan(times: &[f64], first: usize, steps: usize, median: f64) -> Vec<(Range<f64>, Option<u32>)> {
    let mut plan = Vec::new();
    for (pair, point) in times.windows(2).zip(first as u32 + 1..) {
        let gap = pair[1] - pair[0];
        let count = (steps as f64 * (gap / median).clamp(1.0, MOST_STRETCH)).round() as usize;
        let at = |step: usize| pair[0] + gap * step as f64 / count as f64;
        plan.extend((1..=count).map(|n| (at(n - 1)..at(n), (n == count).then_some(point))));
    }
    plan
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_intervals_get_more_steps() {
        let grid = Grid::new(&[vec![0.0, 1.0, 2.0, 5.0], vec![0.0, 1.0, 100.0]], 5).unwrap();
        assert_eq!((grid.points(), grid.points_of(1)), (7, 4..7));
        assert_eq!((grid.steps(), grid.strides.len()), (45, 25 + 45));
    }

    #[test]
    fn times_that_do_not_increase_are_refused() {
        for times in [vec![1.0], vec![0.0, 0.0], vec![0.0, f64::NAN]] {
            assert!(Grid::new(&[times], 5).is_err());
        }
    }
}
