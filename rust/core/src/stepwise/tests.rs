use super::planted::{CONSTANT_VALUES, Example, ORDERS, settings, unregulated};
use super::*;
use crate::simd::{Level, levels};
use crate::{Control, Error, Result};

const GENES: usize = 20;

fn solve(level: Level, settings: &Settings, least: f64, control: &Control) -> Result<Model> {
    let example = Example::new(GENES);
    let design = Design::new(example.grid.clone(), 1, &example.inputs, GENES);
    let target = Target {
        least_saturation: least,
        ..example.target()
    };
    let mut first = unregulated();
    first.terms.extend((least > 0.0).then_some((4, least)));
    let mut model = search(level, &design, &target, settings, &[first], control)?.model;
    model.terms.sort_by_key(|&(slot, _)| slot);
    Ok(model)
}

#[test]
fn every_level_finds_the_equation() {
    let orders = ORDERS.map(|(input, order)| (CONSTANTS + input, order));
    let expected: Vec<_> = CONSTANT_VALUES
        .into_iter()
        .enumerate()
        .chain(orders)
        .collect();
    for (name, level) in levels() {
        let model = solve(level, &settings(), 0.0, &Control::new(1).unwrap()).unwrap();
        assert_eq!(model.terms.len(), expected.len(), "{name}: {model:?}");
        for (found, wanted) in model.terms.iter().zip(&expected) {
            assert!(
                found.0 == wanted.0 && (found.1 - wanted.1).abs() < 0.01,
                "{name}: {model:?}"
            );
        }
        assert!(
            (model.starts[4].exp2() - 1.1).abs() < 1e-3,
            "{name}: {model:?}"
        );
    }
}

#[test]
fn limits_hold_against_the_data() {
    let settings = Settings {
        max_regulators: 1,
        ..settings()
    };
    let model = solve(Level::new(), &settings, 3.0, &Control::new(1).unwrap()).unwrap();
    let inputs = model.terms.iter().filter(|(slot, _)| *slot >= CONSTANTS);
    assert_eq!(inputs.count(), 1);
    assert!(
        model
            .terms
            .iter()
            .any(|&(slot, value)| slot == 4 && value >= 3.0)
    );
}

#[test]
fn a_given_sign_holds_against_the_data() {
    let example = Example::new(GENES);
    let design = Design::new(example.grid.clone(), 1, &example.inputs, GENES);
    let target = Target {
        signs: &[1; GENES],
        ..example.target()
    };
    let (firsts, control) = ([unregulated()], Control::new(1).unwrap());
    let found = search(
        Level::new(),
        &design,
        &target,
        &settings(),
        &firsts,
        &control,
    )
    .unwrap();
    let orders: Vec<_> = found
        .model
        .terms
        .iter()
        .filter(|t| t.0 >= CONSTANTS)
        .collect();
    assert!(orders.iter().any(|term| term.0 == CONSTANTS + ORDERS[0].0));
    assert!(orders.iter().all(|term| term.1 > 0.0), "{orders:?}");
}

#[test]
fn a_cancelled_search_stops() {
    let control = Control::new(1).unwrap();
    control.cancel();
    assert_eq!(
        solve(Level::new(), &settings(), 0.0, &control),
        Err(Error::Cancelled)
    );
}
