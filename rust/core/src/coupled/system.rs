//! The equations, in log levels.

/// A gene that nothing produces comes to rest at this share of its unit, which is reported as 0.
const VANISHED: f64 = 1e-14;

/// `dx/dt = factor * (basal + P / (1 + P / ceiling)) - beta * x^own_order * prod(x_j^h_j)`,
/// with `P = alpha * prod(x_j^g_j)`.
#[derive(Debug, Clone)]
pub struct Gene {
    pub alpha: f64,
    pub beta: f64,
    pub basal: f64,
    pub ceiling: f64,
    /// As a regulator, the gene never counts as lower than this.
    pub floor: f64,
    /// A typical level, against which "vanished" and "diverged" are judged.
    pub unit: f64,
    pub own_order: f64,
    pub g: Vec<(usize, f64)>,
    /// The other genes in the degradation term.
    pub h: Vec<(usize, f64)>,
}

#[derive(Debug, Clone)]
pub struct System {
    genes: Vec<Gene>,
    log_floors: Vec<f64>,
    log_lowest: Vec<f64>,
}

/// How one gene's log level changes.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Slope {
    pub rate: f64,
    /// How fast `rate` falls as the gene's own log level rises.
    pub stiffness: f64,
    /// Production plus degradation, per unit of the level.
    pub turnover: f64,
}

impl System {
    /// Every regulator must be a position in `genes`.
    pub fn new(genes: Vec<Gene>) -> Self {
        Self {
            log_floors: genes.iter().map(|gene| gene.floor.ln()).collect(),
            log_lowest: genes.iter().map(|g| (g.unit * VANISHED).ln()).collect(),
            genes,
        }
    }

    pub fn genes(&self) -> &[Gene] {
        &self.genes
    }

    /// The same system with the alpha of some genes multiplied, as by a stimulus.
    pub fn stimulated(&self, stimuli: &[(usize, f64)]) -> Self {
        let mut system = self.clone();
        for &(gene, factor) in stimuli {
            system.genes[gene].alpha *= factor;
        }
        system
    }

    /// Log levels to start from. A knocked-out gene is absent throughout.
    pub(super) fn logs_of(&self, levels: &[f64], factors: &[f64]) -> Vec<f64> {
        let log = |i: usize| match factors[i] {
            0.0 => f64::NEG_INFINITY,
            _ => levels[i].ln().max(self.log_lowest[i]),
        };
        (0..self.genes.len()).map(log).collect()
    }

    pub(super) fn levels_of(&self, logs: &[f64]) -> impl Iterator<Item = f64> {
        let level = |(log, lowest): (&f64, &f64)| if *log < lowest + 1.0 { 0.0 } else { log.exp() };
        logs.iter().zip(&self.log_lowest).map(level)
    }

    /// How far a gene is above its unit, in natural logs.
    pub(super) fn log_excess(&self, i: usize, log: f64) -> f64 {
        log - self.log_lowest[i] + VANISHED.ln()
    }

    #[inline]
    pub(super) fn slope(&self, i: usize, logs: &[f64], factor: f64) -> Slope {
        let gene = &self.genes[i];
        let log_product = |orders: &[(usize, f64)]| -> f64 {
            let term = |&(j, order): &(usize, f64)| order * logs[j].max(self.log_floors[j]);
            orders.iter().map(term).sum()
        };
        let power = gene.alpha * log_product(&gene.g).exp();
        let per_level = (-logs[i]).exp();
        let saturated = 1.0 / (1.0 / power + 1.0 / gene.ceiling);
        let made = factor * (gene.basal + saturated) * per_level;
        let lost = gene.beta * (log_product(&gene.h) + (gene.own_order - 1.0) * logs[i]).exp();
        // Degradation fades at the lowest level, so that the log of a vanishing gene stays finite.
        let faded = lost * gene.unit * VANISHED * per_level;
        Slope {
            rate: made - lost + faded,
            stiffness: made + faded + (lost - faded) * (gene.own_order - 1.0),
            turnover: made + lost,
        }
    }
}
