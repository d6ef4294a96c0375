//! Sparse Bayesian regression of a gene's dynamics on many candidate terms.
//!
//! A *term* is one column that may drive the target: a regulator through one response curve, or a
//! stimulus. Terms come in *groups* (all curves of one regulator), and the prior and the answer are
//! per group. A *variant* fixes the target's lifetime and its noise. Coefficients and the noise
//! variance are integrated out, and a Markov chain visits sets of terms and variants.

mod chain;
mod estimate;
mod filter;
mod fit;
mod lanes;
mod products;
mod shares;
#[cfg(test)]
mod tests;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use crate::error::require;
use crate::{Control, Result};

use chain::Chain;
use filter::Kind;
pub use lanes::PANEL;
pub use shares::Factors;

/// The most terms in one model.
pub const MAX_TERMS: usize = 30;

/// How the rows follow each other. A row is one state of the system, however often it was measured.
pub struct Timeline<'a> {
    /// The row before each row, which has a lower index, or -1.
    pub parents: &'a [i32],
    /// The time since the parent.
    pub gaps: &'a [f32],
    /// Whether a row with no parent starts a course. If not, it is a steady state.
    pub starts: &'a [bool],
}

/// One guess at a target's dynamics. Variances are relative to the total variance of the noise.
#[derive(Clone, Copy, Debug)]
pub struct Variant {
    /// The mean lifetime of the transcript, in the unit of the gaps.
    pub lifetime: f32,
    /// The share of the noise that is in the process rather than in the measurement, below 1.
    pub process_share: f32,
    /// How far from its steady state a course may start.
    pub start_variance: f32,
    /// The prior standard deviation of a coefficient.
    pub slab: f32,
    /// The log of the variant's prior weight.
    pub log_prior: f32,
}

/// The candidate terms, shared by all targets.
pub struct Terms<'a> {
    /// Panels x rows x [`PANEL`] terms.
    pub values: &'a [f32],
    /// The panels from this one on hold stimuli, and those before it regulators.
    pub first_stimulus_panel: usize,
    /// The group of each term.
    pub groups: &'a [u32],
    /// The log of each term's prior share of its group; minus infinity for padding.
    pub log_shares: &'a [f32],
    /// The prior log-odds of a further term from a group that is already in the model.
    pub extra_odds: f32,
}

impl Terms<'_> {
    fn width(&self) -> usize {
        self.groups.len()
    }

    #[inline(always)]
    fn panel(&self, index: usize) -> &[[f32; PANEL]] {
        let height = self.values.len() / self.width();
        &self.values.as_chunks().0[index * height..][..height]
    }

    #[inline(always)]
    fn kind(&self, panel: usize) -> Kind {
        if panel < self.first_stimulus_panel {
            Kind::Smooth
        } else {
            Kind::Held
        }
    }

    #[inline(always)]
    fn column(&self, term: usize) -> impl Iterator<Item = f32> {
        self.panel(term / PANEL)
            .iter()
            .map(move |row| row[term % PANEL])
    }
}

/// One gene to explain.
pub struct Target<'a> {
    /// The mean of the measurements of each row. Finite, even where there are none.
    pub response: &'a [f32],
    /// The number of measurements of each row; zero leaves the row out.
    pub counts: &'a [f32],
    /// The sum of squares of the measurements about their rows' means.
    pub scatter: f32,
    /// The prior log-odds of each group.
    pub group_odds: &'a [f32],
    /// The terms from which the first chain starts, as in [`Posterior::model`]. May be empty.
    pub model: &'a [i32],
    pub seed: u64,
}

#[derive(Clone, Copy)]
pub struct Settings {
    /// Steps of each chain that are not recorded, and the most that are. Then a new chain starts.
    pub burn_in: usize,
    pub chain_steps: usize,
    /// The recorded steps of all chains. From the least on, they double until the target settles.
    pub least_steps: usize,
    pub most_steps: usize,
    /// A target has settled if a doubling moved its probabilities by less, as a Euclidean distance.
    pub tolerance: f32,
    /// Steps between two draws of the variant.
    pub variant_period: usize,
    /// A chain with no model to start from draws its first term under this variant. A variant that
    /// is only good with the right term would otherwise never be visited.
    pub first_variant: Option<usize>,
    /// The likelihood is raised to this power, since no such model is exactly right.
    pub power: f32,
    /// The share of the measurements that is new evidence. Each counts as this part of one, also
    /// against the prior of the coefficients, so a repeated course weighs as much as a single one.
    pub novelty: f32,
}

/// Posterior means for one target.
#[derive(Debug, PartialEq)]
pub struct Posterior {
    /// The probability that each group has a term in the model.
    pub groups: Vec<f32>,
    /// The sum of each group's coefficients.
    pub effects: Vec<f32>,
    /// The probability of each term.
    pub terms: Vec<f32>,
    /// The probability of each variant.
    pub variants: Vec<f32>,
    /// What the last model leaves of each row, whitened. Under a true model these are independent.
    pub residuals: Vec<f32>,
    /// The terms of the last model, filled up to [`MAX_TERMS`] with -1.
    pub model: Vec<i32>,
}

/// Everything that the targets of one round share.
pub struct Sampler<'a> {
    timeline: Timeline<'a>,
    terms: Terms<'a>,
    variants: &'a [Variant],
    settings: Settings,
    /// The terms of each group, without padding.
    members: Vec<Vec<usize>>,
}

impl<'a> Sampler<'a> {
    pub fn new(
        timeline: Timeline<'a>,
        terms: Terms<'a>,
        variants: &'a [Variant],
        n_groups: usize,
        settings: Settings,
    ) -> Result<Self> {
        let (n_rows, width) = (timeline.parents.len(), terms.width());
        let lengths = [timeline.gaps.len(), timeline.starts.len()];
        require(
            n_rows > 0 && lengths == [n_rows; 2],
            "the number of gaps and starts",
            n_rows,
            format!("{lengths:?}"),
        )?;
        let ordered = timeline
            .parents
            .iter()
            .zip(0..)
            .all(|(&parent, row)| parent < row);
        require(ordered, "each parent", "an earlier row", "a later one")?;
        let whole = width > 0 && width % PANEL == 0 && terms.log_shares.len() == width;
        require(
            whole && terms.values.len() == n_rows * width,
            "the number of terms",
            "that of whole panels",
            width,
        )?;
        let grouped = terms
            .groups
            .iter()
            .all(|&group| (group as usize) < n_groups);
        require(
            grouped,
            "each term's group",
            format!("below {n_groups}"),
            "larger",
        )?;
        let proper =
            |v: &Variant| v.lifetime > 0.0 && v.slab > 0.0 && (0.0..1.0).contains(&v.process_share);
        let expected = "a positive lifetime and slab, with a process share below 1";
        require(
            !variants.is_empty() && variants.iter().all(proper),
            "each variant",
            expected,
            format!("{variants:?}"),
        )?;
        require(
            settings.chain_steps * settings.variant_period > 0
                && (1..=settings.most_steps).contains(&settings.least_steps),
            "the least number of steps",
            format!("from 1 to {}", settings.most_steps),
            settings.least_steps,
        )?;
        let first = settings.first_variant.unwrap_or(0);
        require(
            first < variants.len(),
            "the first variant",
            "one of the variants",
            first,
        )?;
        let mut members = vec![Vec::new(); n_groups];
        for (term, (&group, share)) in terms.groups.iter().zip(terms.log_shares).enumerate() {
            if share.is_finite() {
                members[group as usize].push(term);
            }
        }
        Ok(Self {
            timeline,
            terms,
            variants,
            settings,
            members,
        })
    }

    /// Samples the targets in parallel. Each one's result depends on nothing but itself.
    pub fn sample(
        &self,
        level: Level,
        targets: &[Target],
        control: &Control,
    ) -> Result<Vec<Posterior>> {
        let sample = |target: &Target| {
            let expected = [
                self.timeline.parents.len(),
                self.timeline.parents.len(),
                self.members.len(),
            ];
            let found = [
                target.response.len(),
                target.counts.len(),
                target.group_odds.len(),
            ];
            require(
                found == expected,
                "the lengths of a target's arrays",
                format!("{expected:?}"),
                format!("{found:?}"),
            )?;
            let width = self.terms.width() as i32;
            let known = target.model.len() <= MAX_TERMS && target.model.iter().all(|&t| t < width);
            require(
                known,
                "a first model",
                "a list of terms",
                format!("{:?}", target.model),
            )?;
            let chain = Chain::new(self, target);
            let posterior = dispatch!(level, simd => chain.run(simd));
            control.advance(1.0).map(|()| posterior)
        };
        targets.par_iter().map(sample).collect()
    }
}
