//! One Gauss-Newton step for all genes together, at a cost that is linear in the edges.
//!
//! The Jacobian is never formed. [`Tangent`] multiplies by it and by its transpose, and conjugate
//! gradients solve the normal equations, with each gene's own equations as the preconditioner.

mod linearise;
mod solve;
mod tangent;

pub use linearise::{Equation, Simulation, linearise};
pub use solve::{Penalty, joint_step};
pub use tangent::{Courses, Steady, Structure, Tangent};

#[cfg(test)]
mod tests;
