//! The derivatives of the equations along a simulation, from which a [`Tangent`] is made.

use std::f64::consts::LN_2;
use std::ops::Range;

use super::tangent::{Courses, Steady, Structure, Tangent};
use crate::coupled::Nudging;
use crate::stepwise::regression::{BASAL, CONSTANTS, DECAY, LEVEL, RATE, SATURATION};

/// Derivatives are taken at no lower level than this, in gene units.
const LOWEST: f64 = 1e-6;
/// A step lasts at most this many lifetimes of the fastest gene, or loops would overshoot in it.
const LONGEST_STEP: f64 = 0.8;
const MOST_REPEATS: f64 = 12.0;
const HIGHEST_LOG_POWER: f64 = 40.0;
/// Coefficients are cut off here, so that their products stay within an `f32`.
const LARGEST: f64 = 1e15;

/// One gene's equation, as in [`crate::stepwise`].
#[derive(Debug, Clone)]
pub struct Equation {
    /// A constant that is `None` is not a parameter, and counts as 0.
    pub constants: [Option<f64>; CONSTANTS],
    /// Each input (a gene, or after the genes a stimulus) with its order.
    pub orders: Vec<(usize, f64)>,
    /// As a regulator, the gene never counts as lower than this.
    pub floor: f64,
}

/// The system's path through every experiment. Matrices have a line for each position.
#[derive(Debug, Clone)]
pub struct Simulation<'a> {
    /// The times of each course's cuts. The positions after those are steady states.
    pub times: &'a [Vec<f64>],
    /// Each gene's simulated level.
    pub levels: &'a [f64],
    /// How each gene was then moved towards the data.
    pub nudging: Nudging<'a>,
    /// The factor on each gene's production.
    pub doses: &'a [f64],
    /// The value of each stimulus, in log2.
    pub stimuli: &'a [f64],
    /// The inverse variance of each observed level, and 0 where there is none.
    pub weights: &'a [f64],
}

/// How every gene's rate of change depends on its level, its regulators and its parameters.
#[derive(Debug, Clone, Default)]
struct Partials {
    /// The derivative of the degradation by the gene's level.
    decay: Vec<f64>,
    by_edge: Vec<f64>,
    by_parameter: Vec<f64>,
}

impl Partials {
    fn new(equations: &[Equation], levels: &[f64], doses: &[f64], stimuli: &[f64]) -> Self {
        let levels: Vec<_> = levels.iter().map(|level| level.max(LOWEST)).collect();
        let felt = levels.iter().zip(equations);
        let logs = felt.map(|(level, equation)| level.max(equation.floor).log2());
        let inputs: Vec<_> = logs.chain(stimuli.iter().copied()).collect();
        let mut partials = Self::default();
        for ((equation, &level), &dose) in equations.iter().zip(&levels).zip(doses) {
            let constants = equation.constants.map(|value| value.unwrap_or(0.0));
            let terms = equation.orders.iter().map(|&(j, order)| order * inputs[j]);
            let log_power = constants[LEVEL] + terms.sum::<f64>();
            let power = log_power.min(HIGHEST_LOG_POWER).exp2();
            let (speed, bend) = (constants[RATE].exp2(), 1.0 + power * constants[SATURATION]);
            let (supply, turnover) = (speed * dose, speed * level.powf(constants[DECAY]));
            let lost = if dose > 0.0 { turnover } else { 0.0 };
            let by_log_power = supply * power / (bend * bend);

            let mut by_constant = [0.0; CONSTANTS];
            by_constant[RATE] = LN_2 * (supply * (constants[BASAL] + power / bend) - lost);
            by_constant[LEVEL] = LN_2 * by_log_power;
            by_constant[DECAY] = -lost * level.ln();
            by_constant[BASAL] = supply;
            by_constant[SATURATION] = -by_log_power * power;
            let used = by_constant.iter().zip(&equation.constants);
            let used = used.filter_map(|(&effect, value)| value.map(|_| effect));
            partials.by_parameter.extend(used);
            partials.decay.push(constants[DECAY] * turnover / level);
            for &(j, order) in &equation.orders {
                partials.by_parameter.push(LN_2 * by_log_power * inputs[j]);
                if let Some(regulator) = equations.get(j) {
                    let above_floor = f64::from(levels[j] > regulator.floor);
                    let effect = above_floor * by_log_power * order / levels[j];
                    partials.by_edge.push(effect);
                }
            }
        }
        partials
    }
}

/// The unknowns are each gene's constants and orders in turn, then the courses' first levels.
pub fn linearise(equations: &[Equation], simulation: &Simulation) -> Tangent {
    let genes = equations.len();
    let is_gene = |&j: &usize| j < genes;
    let regulators = |e: &Equation| e.orders.iter().map(|o| o.0).filter(is_gene).collect();
    let regulators: Vec<Vec<_>> = equations.iter().map(regulators).collect();
    let count = |e: &Equation| e.constants.iter().flatten().count() + e.orders.len();
    let structure = Structure {
        parameters: spans(equations.iter().map(count)),
        edges: spans(regulators.iter().map(Vec::len)),
        regulators: regulators.concat(),
    };
    let positions = simulation.levels.len() / genes;
    let stimuli = simulation.stimuli.len() / positions;
    let partials = |position: usize, levels: &[f64]| {
        let doses = &simulation.doses[position * genes..][..genes];
        let stimuli = &simulation.stimuli[position * stimuli..][..stimuli];
        Partials::new(equations, levels, doses, stimuli)
    };
    let courses = courses(&structure, simulation, partials);
    let states = courses.weights.len() / genes..positions;
    let steady = steady(&structure, simulation, states, partials);
    Tangent {
        structure,
        courses,
        steady,
    }
}

/// Each step is solved exactly for coefficients that are the mean of its two ends.
fn courses(
    structure: &Structure,
    simulation: &Simulation,
    partials: impl Fn(usize, &[f64]) -> Partials,
) -> Courses {
    let genes = structure.parameters.len();
    let mut courses = Courses {
        cuts: spans(simulation.times.iter().map(Vec::len)),
        ..Courses::default()
    };
    let mut from = Partials::default();
    let lengths = simulation.times.iter().flat_map(|times| {
        let gaps = times.windows(2).map(|pair| pair[1] - pair[0]);
        std::iter::once(0.0).chain(gaps)
    });
    for (cut, length) in lengths.enumerate() {
        let line = cut * genes..(cut + 1) * genes;
        let to = partials(cut, &simulation.levels[line.clone()]);
        let before = if length > 0.0 { &from } else { &to };
        let decays = before
            .decay
            .iter()
            .zip(&to.decay)
            .map(|(a, b)| (a + b) / 2.0);
        let lifetimes = length * decays.clone().fold(0.0, f64::max);
        let repeats = (lifetimes / LONGEST_STEP).ceil().clamp(1.0, MOST_REPEATS);
        courses.repeats.push(repeats as usize);
        for (gene, decay) in decays.enumerate() {
            let lost = -(-decay * length / repeats).exp_m1();
            let reach = |a: f64, b: f64| single((a + b) / 2.0 * lost / decay);
            courses.kept.push(single(1.0 - lost));
            for k in structure.edges[gene].clone() {
                let effect = reach(before.by_edge[k], to.by_edge[k]);
                courses.by_edge.push(effect);
            }
            for k in structure.parameters[gene].clone() {
                let effect = reach(before.by_parameter[k], to.by_parameter[k]);
                courses.by_parameter.push(effect);
            }
        }
        let (levels, gains) = (simulation.levels, simulation.nudging.gains);
        let moved = |i: usize| simulation.nudging.moved(i, levels[i].max(LOWEST));
        from = match gains[line.clone()].iter().any(|&gain| gain > 0.0) {
            true => partials(cut, &line.clone().map(moved).collect::<Vec<_>>()),
            false => to,
        };
        for i in line {
            let carried = (1.0 - gains[i]) * moved(i) / levels[i].max(LOWEST);
            courses.carried.push(single(carried));
            courses.weights.push(single(simulation.weights[i]));
        }
    }
    courses
}

fn steady(
    structure: &Structure,
    simulation: &Simulation,
    positions: Range<usize>,
    partials: impl Fn(usize, &[f64]) -> Partials,
) -> Steady {
    let (genes, states) = (structure.parameters.len(), positions.len());
    let mut steady = Steady {
        states,
        by_edge: vec![0.0; structure.regulators.len() * states],
        by_parameter: vec![0.0; structure.parameters[genes - 1].end * states],
        weights: vec![0.0; genes * states],
    };
    for (state, position) in positions.enumerate() {
        let at = partials(position, &simulation.levels[position * genes..][..genes]);
        for (gene, decay) in at.decay.iter().enumerate() {
            for k in structure.edges[gene].clone() {
                steady.by_edge[k * states + state] = single(at.by_edge[k] / decay);
            }
            for k in structure.parameters[gene].clone() {
                steady.by_parameter[k * states + state] = single(at.by_parameter[k] / decay);
            }
            let weight = simulation.weights[position * genes + gene];
            steady.weights[gene * states + state] = single(weight);
        }
    }
    steady
}

fn single(value: f64) -> f32 {
    value.clamp(-LARGEST, LARGEST) as f32
}

/// Ranges of these lengths, one after the other.
fn spans(lengths: impl Iterator<Item = usize>) -> Vec<Range<usize>> {
    let mut end = 0;
    let next = |length: usize| {
        end += length;
        end - length..end
    };
    lengths.map(next).collect()
}
