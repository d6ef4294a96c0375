//! The decoupled S-System: one gene is integrated while the others follow the data.
//!
//! `dX/dt = alpha * prod_j X_j^g_j - beta * prod_j X_j^h_j` (Eq. 1 of the iREGARD paper). A
//! [`Grid`] lays out the RK4 nodes of all series, a [`Column`] holds one regulator at those nodes,
//! and an [`Integrator`] runs one [`Equation`] in each SIMD lane. All logarithms are to base 2.

mod fitness;
pub mod gene;
mod grid;
mod interpolate;
mod rk4;

pub use fitness::{Cardinality, regulations};
pub use gene::Gene;
pub use grid::{Column, Grid};
pub use rk4::{Equation, Integrator, Supply, Term};
