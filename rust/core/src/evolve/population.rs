//! Candidates, their fitness, and the state that all parts of the search share.

use fearless_simd::Level;

use super::Settings;
use crate::Result;
use crate::random::Stream;
use crate::ssystem::gene::{ALPHA, BETA, OWN_H};
use crate::ssystem::{Cardinality, Gene, regulations};

/// The two parts of Eq. 3, kept apart so that ARGC can re-score without integrating.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Score {
    pub error: f32,
    pub regulations: usize,
}

/// Parameters in the layout of [`crate::ssystem::gene`], and how they did.
#[derive(Debug, Clone, PartialEq)]
pub struct Member {
    pub parameters: Vec<f32>,
    pub score: Score,
}

#[derive(Debug, Clone)]
pub struct Population {
    /// Members x parameters.
    pub(super) rows: Vec<f32>,
    pub(super) width: usize,
    pub(super) scores: Vec<Score>,
}

impl Population {
    pub fn parameters(&self, member: usize) -> &[f32] {
        &self.rows[member * self.width..][..self.width]
    }

    pub fn member(&self, member: usize) -> Member {
        Member {
            parameters: self.parameters(member).to_vec(),
            score: self.scores[member],
        }
    }

    pub(super) fn replace(&mut self, member: usize, parameters: &[f32], score: Score) {
        self.rows[member * self.width..][..self.width].copy_from_slice(parameters);
        self.scores[member] = score;
    }
}

/// A search for one gene's parameters. [`Search::run`] is the whole of it.
#[derive(Debug, Clone)]
pub struct Search<'a> {
    level: Level,
    pub(super) gene: &'a Gene,
    pub(super) settings: &'a Settings,
    pub(super) stream: Stream,
    pub(super) cardinality: Cardinality,
    /// The range of each parameter.
    pub(super) lowest: Vec<f32>,
    pub(super) highest: Vec<f32>,
}

impl<'a> Search<'a> {
    pub fn new(
        level: Level,
        gene: &'a Gene,
        settings: &'a Settings,
        stream: Stream,
    ) -> Result<Self> {
        settings.check()?;
        let mut lowest = vec![-settings.max_order; gene.parameters()];
        let mut highest = vec![settings.max_order; gene.parameters()];
        lowest[ALPHA..=BETA].fill(0.0);
        highest[ALPHA..=BETA].fill(settings.max_rate);
        // A gene always hastens its own decay.
        lowest[OWN_H] = settings.threshold;
        Ok(Self {
            level,
            gene,
            settings,
            stream,
            cardinality: widest_cardinality(settings),
            lowest,
            highest,
        })
    }

    /// Eq. 3 under the present bounds on the in-degree. Lower is fitter.
    pub fn fitness(&self, score: Score) -> f64 {
        (self.cardinality).regularised_error(score.error, score.regulations, self.settings.genes)
    }

    /// The first of the fittest members.
    pub fn fittest(&self, population: &Population) -> usize {
        let fitness = population.scores.iter().map(|&score| self.fitness(score));
        let best = fitness.enumerate().min_by(|a, b| a.1.total_cmp(&b.1));
        best.map_or(0, |(member, _)| member)
    }

    /// ARGC: J and I become the lowest and the highest in-degree in the population.
    pub fn adapt_cardinality(&mut self, population: &Population) {
        let degrees = || population.scores.iter().map(|score| score.regulations);
        if let (Some(least), Some(most)) = (degrees().min(), degrees().max()) {
            self.cardinality = Cardinality { least, most };
        }
    }

    pub(super) fn reset_cardinality(&mut self) {
        self.cardinality = widest_cardinality(self.settings);
    }

    /// Scores each of `rows` in full.
    pub(super) fn populate(&self, rows: Vec<f32>) -> Population {
        let scores = self.race(&rows, |_| f64::INFINITY);
        let width = self.gene.parameters();
        Population {
            rows,
            width,
            scores,
        }
    }

    /// Scores each of `rows`, but gives an infinite error to a row that is less fit than
    /// `rival(row)`, as soon as that is certain.
    pub(super) fn race(&self, rows: &[f32], rival: impl Fn(usize) -> f64) -> Vec<Score> {
        let threshold = self.settings.threshold;
        let unscored = |row| Score {
            error: 0.0,
            regulations: regulations(row, threshold),
        };
        let mut scores: Vec<Score> = rows.chunks(self.gene.parameters()).map(unscored).collect();
        let limit = |(row, &score)| (rival(row) - self.fitness(score)) as f32;
        let limits: Vec<f32> = scores.iter().enumerate().map(limit).collect();
        let errors = (self.gene).squared_relative_errors(self.level, rows, threshold, &limits);
        for (score, error) in scores.iter_mut().zip(errors) {
            score.error = error;
        }
        scores
    }
}

/// The bounds that a search starts with. Like every count of regulations, they include the own `h`.
fn widest_cardinality(settings: &Settings) -> Cardinality {
    Cardinality {
        least: 1,
        most: settings.max_in_degree + 1,
    }
}
