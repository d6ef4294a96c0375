//! Structure search for one gene's S-System equation, with Levenberg-Marquardt fits.
//!
//! `dx/dt = rate * (dose * (basal + P / (1 + P * saturation)) - x^decay)`, where
//! `P = 2^level * prod_j input_j^order_j`. Each parameter has a *slot*: the five constants, then
//! one for each candidate input. A `Model` is the slots in use, and the search adds, drops and
//! swaps them to lower an extended BIC.

pub mod joint;
mod marquardt;
mod moves;
mod regression;
mod response;
mod search;

pub use regression::{CONSTANTS, Design, Model, Prior, Settings, Target};
pub use search::{Solution, search};

#[cfg(test)]
mod planted;
#[cfg(test)]
mod tests;
