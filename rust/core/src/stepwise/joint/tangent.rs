//! How small changes of the parameters spread through the coupled system.
//!
//! The unknowns are the parameters, then for each course the first level of each gene.

use std::ops::Range;

/// A steady state's response is the limit of damped Gauss-Seidel sweeps, cut off after this many.
const SWEEPS: usize = 20;
const RELAXATION: f32 = 0.5;

#[derive(Debug, Clone)]
pub struct Structure {
    /// For each gene, its parameters.
    pub parameters: Vec<Range<usize>>,
    /// For each gene, the edges into it.
    pub edges: Vec<Range<usize>>,
    /// Of each edge.
    pub regulators: Vec<usize>,
}

/// Each matrix has a line per cut. From one cut to the next, a gene's change `d` becomes
/// `kept * d + sum(by_edge * d[regulator]) + sum(by_parameter * change of the parameter)`,
/// with the coefficients of the later cut. A regulator's `d` is its mean over the step (Heun's
/// method), without which the changes of an oscillator would spiral outwards.
#[derive(Debug, Clone, Default)]
pub struct Courses {
    pub cuts: Vec<Range<usize>>,
    /// How many times that step is taken to reach each cut.
    pub repeats: Vec<usize>,
    /// The share of `d` that is left once a cut's levels have been nudged towards the data.
    pub carried: Vec<f32>,
    pub kept: Vec<f32>,
    pub by_edge: Vec<f32>,
    pub by_parameter: Vec<f32>,
    pub weights: Vec<f32>,
}

/// Each matrix has a column per state, in which
/// `d = sum(by_edge * d[regulator]) + sum(by_parameter * change of the parameter)`.
#[derive(Debug, Clone)]
pub struct Steady {
    pub states: usize,
    pub by_edge: Vec<f32>,
    pub by_parameter: Vec<f32>,
    pub weights: Vec<f32>,
}

#[derive(Debug, Clone)]
pub struct Tangent {
    pub structure: Structure,
    pub courses: Courses,
    pub steady: Steady,
}

/// One value for each gene at each cut and in each steady state, laid out like the weights.
pub type Levels = (Vec<f32>, Vec<f32>);

impl Tangent {
    pub fn genes(&self) -> usize {
        self.structure.parameters.len()
    }

    pub fn parameters(&self) -> usize {
        self.structure.parameters.last().map_or(0, |last| last.end)
    }

    /// The unknowns that are the first levels of a course.
    pub fn starts(&self, course: usize) -> Range<usize> {
        let first = self.parameters() + course * self.genes();
        first..first + self.genes()
    }

    /// Lays out values that have a line for each position as the weights are laid out.
    pub fn split(&self, values: &[f64]) -> Levels {
        let (timed, steady) = values.split_at(self.courses.weights.len());
        let (genes, states) = (self.genes(), self.steady.states);
        let by_gene = (0..steady.len()).map(|k| steady[k % states * genes + k / states] as f32);
        (timed.iter().map(|&v| v as f32).collect(), by_gene.collect())
    }

    /// Undoes [`Self::split`].
    pub fn by_position(&self, (mut timed, steady): Levels) -> Vec<f32> {
        let (genes, states) = (self.genes(), self.steady.states);
        timed.extend((0..steady.len()).map(|k| steady[k % genes * states + k / genes]));
        timed
    }

    /// The Jacobian times `change`.
    pub fn forward(&self, change: &[f32]) -> Levels {
        (self.follow_courses(change), self.follow_steady(change))
    }

    /// The transposed Jacobian times the weights times `levels`.
    pub fn backward(&self, (mut timed, mut steady): Levels) -> Vec<f32> {
        let weigh = |levels: &mut [f32], weights: &[f32]| {
            levels.iter_mut().zip(weights).for_each(|(l, w)| *l *= w);
        };
        weigh(&mut timed, &self.courses.weights);
        weigh(&mut steady, &self.steady.weights);
        let mut pull = vec![0.0; self.starts(self.courses.cuts.len()).start];
        self.trace_courses(timed, &mut pull);
        self.trace_steady(steady, &mut pull);
        pull
    }

    /// The coefficients of one cut: kept, by edge and by parameter.
    pub fn at_cut(&self, cut: usize) -> [&[f32]; 3] {
        let courses = &self.courses;
        [
            line(&courses.kept, cut, self.genes()),
            line(&courses.by_edge, cut, self.structure.regulators.len()),
            line(&courses.by_parameter, cut, self.parameters()),
        ]
    }

    fn follow_courses(&self, change: &[f32]) -> Vec<f32> {
        let (structure, genes) = (&self.structure, self.genes());
        let mut levels = vec![0.0; self.courses.weights.len()];
        let [mut from, mut rise, mut direct] = [(); 3].map(|()| vec![0.0; genes]);
        for (course, cuts) in self.courses.cuts.iter().enumerate() {
            levels[cuts.start * genes..][..genes].copy_from_slice(&change[self.starts(course)]);
            for cut in cuts.clone().skip(1) {
                let [kept, by_edge, by_parameter] = self.at_cut(cut);
                let (before, now) = levels[(cut - 1) * genes..].split_at_mut(genes);
                from.fill(0.0);
                add_products(
                    &mut from,
                    line(&self.courses.carried, cut - 1, genes),
                    before,
                );
                let passed = |gene: usize, changes: &[f32]| -> f32 {
                    let effect = |edge: usize| by_edge[edge] * changes[structure.regulators[edge]];
                    structure.edges[gene].clone().map(effect).sum()
                };
                for (gene, own) in structure.parameters.iter().enumerate() {
                    direct[gene] = own.clone().map(|k| by_parameter[k] * change[k]).sum();
                }
                for _ in 0..self.courses.repeats[cut] {
                    for gene in 0..genes {
                        now[gene] = kept[gene] * from[gene] + passed(gene, &from) + direct[gene];
                        rise[gene] = (now[gene] - from[gene]) / 2.0;
                    }
                    (0..genes).for_each(|gene| now[gene] += passed(gene, &rise));
                    from.copy_from_slice(&now[..genes]);
                }
            }
        }
        levels
    }

    /// Runs `follow_courses` backwards, with every product transposed.
    fn trace_courses(&self, mut levels: Vec<f32>, pull: &mut [f32]) {
        let (structure, genes) = (&self.structure, self.genes());
        let [mut from, mut rise, mut direct] = [(); 3].map(|()| vec![0.0; genes]);
        for (course, cuts) in self.courses.cuts.iter().enumerate() {
            for cut in cuts.clone().skip(1).rev() {
                let [kept, by_edge, by_parameter] = self.at_cut(cut);
                let (before, now) = levels[(cut - 1) * genes..].split_at_mut(genes);
                let pass = |gene: usize, amount: f32, changes: &mut [f32]| {
                    for edge in structure.edges[gene].clone() {
                        changes[structure.regulators[edge]] += by_edge[edge] * amount;
                    }
                };
                direct.fill(0.0);
                for _ in 0..self.courses.repeats[cut] {
                    rise.fill(0.0);
                    from.fill(0.0);
                    (0..genes).for_each(|gene| pass(gene, now[gene] / 2.0, &mut rise));
                    for gene in 0..genes {
                        let whole = now[gene] + rise[gene];
                        from[gene] += kept[gene] * whole - rise[gene];
                        direct[gene] += whole;
                        pass(gene, whole, &mut from);
                    }
                    now[..genes].copy_from_slice(&from);
                }
                for (own, whole) in structure.parameters.iter().zip(&direct) {
                    own.clone().for_each(|k| pull[k] += by_parameter[k] * whole);
                }
                add_products(before, line(&self.courses.carried, cut - 1, genes), &from);
            }
            pull[self.starts(course)].copy_from_slice(line(&levels, cuts.start, genes));
        }
    }

    fn follow_steady(&self, change: &[f32]) -> Vec<f32> {
        let (structure, steady, states) = (&self.structure, &self.steady, self.steady.states);
        let mut direct = vec![0.0; steady.weights.len()];
        for (gene, parameters) in structure.parameters.iter().enumerate() {
            for k in parameters.clone() {
                let sums = &mut direct[gene * states..][..states];
                let effects = line(&steady.by_parameter, k, states);
                sums.iter_mut()
                    .zip(effects)
                    .for_each(|(sum, e)| *sum += e * change[k]);
            }
        }
        let (mut levels, mut sums) = (direct.clone(), vec![0.0; states]);
        for (gene, edges) in (0..SWEEPS).flat_map(|_| self.regulated()) {
            sums.copy_from_slice(line(&direct, gene, states));
            for edge in edges.clone() {
                let regulator = line(&levels, structure.regulators[edge], states);
                add_products(&mut sums, line(&steady.by_edge, edge, states), regulator);
            }
            let own = levels[gene * states..].iter_mut().zip(&sums);
            own.for_each(|(level, sum)| *level += RELAXATION * (sum - *level));
        }
        levels
    }

    fn trace_steady(&self, mut levels: Vec<f32>, pull: &mut [f32]) {
        let (structure, steady, states) = (&self.structure, &self.steady, self.steady.states);
        let (mut direct, mut passed) = (vec![0.0; levels.len()], vec![0.0; states]);
        for (gene, edges) in (0..SWEEPS).flat_map(|_| self.regulated().rev()) {
            let own = levels[gene * states..]
                .iter_mut()
                .zip(&mut direct[gene * states..]);
            for (passed, (level, direct)) in passed.iter_mut().zip(own) {
                *passed = RELAXATION * *level;
                (*level, *direct) = (*level - *passed, *direct + *passed);
            }
            for edge in edges.clone() {
                let regulator = &mut levels[structure.regulators[edge] * states..][..states];
                add_products(regulator, line(&steady.by_edge, edge, states), &passed);
            }
        }
        direct
            .iter_mut()
            .zip(&levels)
            .for_each(|(direct, level)| *direct += level);
        for (gene, parameters) in structure.parameters.iter().enumerate() {
            for k in parameters.clone() {
                let effects = line(&steady.by_parameter, k, states).iter();
                pull[k] += effects
                    .zip(line(&direct, gene, states))
                    .map(|(e, d)| e * d)
                    .sum::<f32>();
            }
        }
    }

    /// The genes that a sweep visits, with their edges.
    fn regulated(&self) -> impl DoubleEndedIterator<Item = (usize, &Range<usize>)> {
        let all = self.structure.edges.iter().enumerate();
        all.filter(|(_, edges)| self.steady.states > 0 && !edges.is_empty())
    }
}

pub(super) fn line(matrix: &[f32], index: usize, width: usize) -> &[f32] {
    &matrix[index * width..][..width]
}

fn add_products(sums: &mut [f32], a: &[f32], b: &[f32]) {
    sums.iter_mut()
        .zip(a.iter().zip(b))
        .for_each(|(sum, (a, b))| *sum += a * b);
}
