//! A whole S-System, with all genes simulated together: trajectories and steady states.

mod outcome;
mod stepper;
mod system;

pub use outcome::{Failure, Nudging, Outcome, steady_state, trajectory};
pub use system::{Gene, System};
