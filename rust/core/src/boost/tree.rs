//! One target's current tree: which nodes are still open, pruning, and the leaves' values.

use super::Params;

/// XGBoost makes no split that gains less.
pub const LEAST_GAIN: f32 = 1e-6;

/// The sampled rows of a node.
#[derive(Debug, Clone, Copy, Default)]
pub struct Totals {
    pub rows: f32,
    pub residual: f32,
}

#[derive(Debug, Clone, Copy)]
struct Split {
    feature: usize,
    gain: f32,
    /// The right child follows it.
    left: usize,
}

#[derive(Debug, Clone, Copy)]
struct Node {
    totals: Totals,
    depth: usize,
    split: Option<Split>,
    kept: bool,
}

/// Nodes in breadth-first order, so a parent comes before its children.
#[derive(Debug, Default, Clone)]
pub struct Tree {
    nodes: Vec<Node>,
    offered: usize,
}

impl Tree {
    pub fn restart(&mut self, root: Totals) {
        self.nodes.clear();
        self.offered = 0;
        self.push(root, 0);
    }

    fn push(&mut self, totals: Totals, depth: usize) {
        self.nodes.push(Node {
            totals,
            depth,
            split: None,
            kept: false,
        });
    }

    /// The next node that is large and shallow enough to be split.
    #[inline]
    pub fn next_open(&mut self, max_depth: usize, min_leaf: f32) -> Option<(usize, Totals)> {
        while let Some(node) = self.nodes.get(self.offered) {
            self.offered += 1;
            if node.depth < max_depth && node.totals.rows >= 2.0 * min_leaf {
                return Some((self.offered - 1, node.totals));
            }
        }
        None
    }

    /// Gives `node` two children, and returns the left one.
    #[inline]
    pub fn split(&mut self, node: usize, feature: usize, gain: f32, totals: Totals) -> usize {
        let (left, parent) = (self.nodes.len(), self.nodes[node]);
        self.nodes[node].split = Some(Split {
            feature,
            gain,
            left,
        });
        let rest = Totals {
            rows: parent.totals.rows - totals.rows,
            residual: parent.totals.residual - totals.residual,
        };
        self.push(totals, parent.depth + 1);
        self.push(rest, parent.depth + 1);
        left
    }

    /// Prunes, adds the remaining splits to `counts`, and puts each node's step in `steps`.
    ///
    /// As in XGBoost, a split that gains less than gamma stays if a split below it stays.
    pub fn finish(&mut self, params: &Params, counts: &mut [u32], steps: &mut Vec<f32>) {
        for node in (0..self.nodes.len()).rev() {
            if let Some(split) = self.nodes[node].split {
                let below = self.nodes[split.left].kept || self.nodes[split.left + 1].kept;
                self.nodes[node].kept = below || split.gain >= params.gamma;
            }
        }
        steps.clear();
        steps.extend(self.nodes.iter().map(|Node { totals, .. }| {
            let enough = totals.rows >= params.min_leaf();
            let mean = totals.residual / (totals.rows + params.lambda);
            if enough { params.eta * mean } else { 0.0 }
        }));
        for (position, node) in self.nodes.iter().enumerate() {
            match node.split {
                Some(split) if node.kept => counts[split.feature] += 1,
                Some(split) => {
                    let step = steps[position];
                    steps[split.left..][..2].fill(step);
                }
                None => {}
            }
        }
    }
}
