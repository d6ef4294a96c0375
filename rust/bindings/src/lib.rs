//! `regulode._core`: converts arrays, releases the GIL and maps errors. No algorithms.

mod arrays;
mod boost;
mod columns;
mod control;
mod coupled;
mod error;
mod evolve;
mod joint;
mod metrics;
mod rows;
mod sparse;
mod stepwise;

use pyo3::prelude::*;

/// The names of the SIMD levels that this CPU runs, the widest first.
#[pyfunction]
fn simd_levels() -> Vec<&'static str> {
    let levels = regulode::simd::levels();
    levels.into_iter().map(|(name, _)| name).collect()
}

#[pymodule]
fn _core(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(simd_levels, module)?)?;
    module.add_class::<control::Control>()?;
    module.add_class::<evolve::DecoupledGene>()?;
    module.add_class::<metrics::Ranking>()?;
    module.add_function(wrap_pyfunction!(columns::read_columns, module)?)?;
    module.add_function(wrap_pyfunction!(rows::write_rows, module)?)?;
    module.add_function(wrap_pyfunction!(sparse::sample_sparse, module)?)?;
    module.add_function(wrap_pyfunction!(sparse::share_likelihoods, module)?)?;
    module.add_function(wrap_pyfunction!(sparse::shares_without_each, module)?)?;
    module.add_class::<coupled::CoupledSystem>()?;
    module.add_class::<joint::Linearisation>()?;
    module.add_function(wrap_pyfunction!(boost::accumulate_lags, module)?)?;
    module.add_class::<boost::Design>()?;
    module.add_function(wrap_pyfunction!(stepwise::search_structures, module)?)?;
    Ok(())
}
