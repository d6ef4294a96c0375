//! The search over structures.

use fearless_simd::Level;

use super::marquardt::{Fitted, fit};
use super::moves::ranked;
use super::regression::{Design, Model, Regression, Settings, Target};
use super::response::curve;
use crate::{Control, Result};

/// A move is worth a fit unless the linearisation expects it to lose more than this.
const SLACK: f64 = 6.0;
/// A move is taken if it gains this much, which is more than the error of a converged fit.
const LEAST_GAIN: f64 = 0.2;
const MOST_MOVES: usize = 100;

#[derive(Debug, Clone)]
pub struct Solution {
    pub model: Model,
    /// The logarithm of the fitted level at every position.
    pub curve: Vec<f32>,
}

/// Descends from each of `firsts` (one at least), and returns the best model that it reaches.
pub fn search(
    level: Level,
    design: &Design,
    target: &Target,
    settings: &Settings,
    firsts: &[Model],
    control: &Control,
) -> Result<Solution> {
    let regression = &Regression::new(design, target, settings)?;
    let search = Search {
        level,
        regression,
        control,
    };
    let solution = |model: Model| Solution {
        curve: curve(level, regression, &model),
        model,
    };
    if settings.tries == 0 {
        return Ok(solution(firsts[0].clone()));
    }
    let descend = |first: &Model| search.descend(search.settle(first.clone(), f64::INFINITY));
    let mut best = descend(&firsts[0])?;
    for first in &firsts[1..] {
        let found = descend(first)?;
        if found.score < best.score {
            best = found;
        }
    }
    while let Some(better) = search.leap(&best)? {
        best = better;
    }
    if regression.is_misfit() {
        while let Some(better) = search.do_without(&best)? {
            best = better;
        }
    }
    Ok(solution(best.model))
}

struct Search<'a> {
    level: Level,
    regression: &'a Regression<'a>,
    control: &'a Control,
}

impl Search<'_> {
    /// Fits a model, and again without the terms that turn out negligible.
    fn settle(&self, mut model: Model, goal: f64) -> Fitted {
        loop {
            let fitted = fit(self.level, self.regression, model, goal);
            model = fitted.model.clone();
            model
                .terms
                .retain(|&(slot, value)| !self.regression.is_negligible(slot, value));
            if model.terms.len() == fitted.model.terms.len() {
                return fitted;
            }
        }
    }

    /// Takes the first of the most promising moves that lowers the score, until none does.
    fn descend(&self, mut best: Fitted) -> Result<Fitted> {
        for _ in 0..MOST_MOVES {
            self.control.advance(0.0)?;
            let goal = best.score - LEAST_GAIN;
            let moves = ranked(self.level, self.regression, &best.model);
            let promising = moves.iter().take_while(|next| next.change < SLACK);
            let tried = promising.take(self.regression.settings.tries);
            let mut fits = tried.map(|next| self.settle(next.apply(&best.model), goal));
            match fits.find(|fitted| fitted.score < goal) {
                Some(better) => best = better,
                None => break,
            }
        }
        Ok(best)
    }

    /// Bans each regulator in turn and starts again, which finds the true ones that it stood in for.
    fn do_without(&self, from: &Fitted) -> Result<Option<Fitted>> {
        let regression = self.regression;
        let slots = from.model.terms.iter().map(|&(slot, _)| slot);
        for slot in slots.filter(|&slot| regression.is_regulator(slot)) {
            let mut costs = regression.target.costs.to_vec();
            costs[slot] = f64::INFINITY;
            let target = Target {
                costs: &costs,
                ..regression.target.clone()
            };
            let banned = Search {
                regression: &Regression::new(regression.design, &target, regression.settings)?,
                ..*self
            };
            let mut bare = from.model.clone();
            bare.terms
                .retain(|&(other, _)| !regression.is_regulator(other));
            let mut found = banned.descend(banned.settle(bare, f64::INFINITY))?;
            found = self.descend(banned.leap(&found)?.unwrap_or(found))?;
            if found.score < from.score - LEAST_GAIN {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// Accepts the best addition though it loses, and descends from there. That finds pairs of
    /// terms that only help together, such as an activator and a repressor of like profile.
    fn leap(&self, from: &Fitted) -> Result<Option<Fitted>> {
        let mut model = from.model.clone();
        for _ in 0..2 {
            let moves = ranked(self.level, self.regression, &model);
            let Some(addition) = moves.iter().find(|next| next.drop.is_none()) else {
                return Ok(None);
            };
            model = self.settle(addition.apply(&model), f64::INFINITY).model;
        }
        let found = self.descend(self.settle(model, f64::INFINITY))?;
        Ok((found.score < from.score - LEAST_GAIN).then_some(found))
    }
}
