//! The mutants of machines and nets: exactly which there are, and their verdicts against plain simulators.

mod machine_operators;
mod net_operators;
mod oracle;
mod random;

use threadchart_mutate::{Notation, choose_operators};

/// Each mutant of one operator, as `show` has it, sorted.
fn mutants<N: Notation>(model: &N, operator: &str, show: impl Fn(&N) -> String) -> Vec<String> {
    let [index] = choose_operators(N::OPERATORS, &[operator.to_owned()]).unwrap()[..] else {
        panic!("{operator} is not one operator");
    };
    let mut shown = Vec::from_iter(model.changes(index).map(|it| show(&model.mutated(&it))));
    shown.sort();
    shown
}

/// What only `before` has, each after `-`, and then what only `after` has, each after `+`.
fn difference(before: &[String], after: &[String]) -> String {
    let only = |sign, own: &[String], other: &[String]| {
        let own = own.iter().filter(|it| !other.contains(it));
        let mut signed = Vec::from_iter(own.map(|it| format!("{sign}{it}")));
        signed.sort();
        signed
    };
    [only('-', before, after), only('+', after, before)]
        .concat()
        .join(" ")
}
