//! The methods that check which state each transition leads to: uio, ds, w, wp and hsi.

use super::apart::{Apartness, separating_sequence};
use super::identifiers::{Style, harmonised_identifiers, without_prefixes};
use super::minimal::Minimal;
use super::refusal::{Budget, Refusal};
use super::subject::{ByState, Sequence, Subject};
use super::traversal::{Checks, OwnAt, Traversal};
use super::tree::{TestTree, Walk};
use super::unique::{distinguishing_sequence, unique_sequences};
use super::wording::{counted, listed};
use super::{Guarantee, Method, Request};
use threadchart_machine::{Mealy, MealyTransition};

/// For trying every wrong target in a machine that is not minimal.
const WRONG_TARGET_STEPS: usize = 50_000_000;
/// A note names fewer pairs than this, and does not count them.
const COMPATIBLE_PAIRS: usize = 10;

pub fn walks(
    subject: &Subject,
    request: &Request,
    notes: &mut Vec<String>,
) -> Result<(Vec<Walk>, Guarantee), Refusal> {
    let minimal = Minimal::of(subject)?;
    notes.extend(minimal.note(subject));
    let machine = &minimal.machine;
    let bound = machine.states.count() + request.extra_states.unwrap_or(0) as usize;
    let name = |state| minimal.name(subject, state);
    // Where these two find their sequences, all states are apart.
    let (apartness, checks) = match request.method {
        Method::Uio => {
            let own = unique_sequences(machine, name)?.into_iter();
            let own = own.map(|sequence| vec![sequence]).collect();
            let own_at = request
                .extra_states
                .map_or(OwnAt::Everywhere, |_| OwnAt::Ends);
            (Apartness::AllPairs, checks(own, own_at))
        }
        Method::Ds => {
            let common = vec![distinguishing_sequence(machine, name)?];
            (
                Apartness::AllPairs,
                Checks {
                    common,
                    ..Checks::default()
                },
            )
        }
        method => {
            let apartness = Apartness::of(machine)?;
            let (style, own_at) = match method {
                Method::W => (Style::Preset, OwnAt::Nowhere),
                Method::Wp => (Style::Preset, OwnAt::Ends),
                _ => (Style::Adaptive, OwnAt::Everywhere),
            };
            let own = harmonised_identifiers(machine, &apartness, style)?;
            (apartness, checks(own, own_at))
        }
    };
    let compatible = note_on_compatible(subject, &minimal, &apartness);
    let cliques = apartness.cliques(machine.states.count());
    let traversal = Traversal::new(subject, &minimal, &cliques, bound);
    let mut tree = TestTree::new(&subject.machine, request.most_inputs);
    Refusal::if_above(request.most_inputs, traversal.least_inputs(&checks))
        .and_then(|()| traversal.build(&checks, &mut tree))
        .map_err(|refusal| explained(refusal, compatible.as_deref()))?;
    notes.extend(compatible);
    if request.method == Method::Uio && request.extra_states.is_none() {
        return Ok((tree.into_walks(), Guarantee::UniqueSequences));
    }
    if minimal.merged().next().is_some() {
        match catch_wrong_targets(subject, &minimal, &checks, &mut tree) {
            Err(Refusal::Bound { .. }) => {}
            result => {
                result?;
                notes.push(
                    "It also finds any one wrong output or target in the machine as it is written."
                        .to_owned(),
                );
            }
        }
    }
    Ok((tree.into_walks(), Guarantee::Complete { states: bound }))
}

/// The common sequences are all those of the states.
fn checks(own: ByState<Vec<Sequence>>, own_at: OwnAt) -> Checks {
    let common = match own_at {
        OwnAt::Everywhere => Vec::new(),
        OwnAt::Nowhere | OwnAt::Ends => without_prefixes(own.raw.concat()),
    };
    Checks {
        common,
        own,
        own_at,
    }
}

fn note_on_compatible(
    subject: &Subject,
    minimal: &Minimal,
    apartness: &Apartness,
) -> Option<String> {
    let mut pairs = apartness.compatible_pairs();
    let named = pairs.by_ref().take(COMPATIBLE_PAIRS);
    let named =
        Vec::from_iter(named.map(|pair| pair.map(|it| minimal.name(subject, it)).join(" from ")));
    let rest = match pairs.count() {
        0 => String::new(),
        more => format!(" ({})", counted(more, "more such pair")),
    };
    let names = listed(&named);
    (!named.is_empty()).then(|| {
        format!("No input sequence that both define tells {names}{rest}, so tests are longer.")
    })
}

fn explained(mut refusal: Refusal, compatible: Option<&str>) -> Refusal {
    if let (Refusal::TooLarge { cause, .. }, Some(note)) = (&mut refusal, compatible) {
        *cause = format!(
            ". {note} Say what other inputs do with --free-inputs, or use tour or switch-cover"
        );
    }
    refusal
}

/// A model that is not minimal has more states than the bound, and so has the same model with one
/// wrong target. This adds a test for each such fault that the checks would miss.
fn catch_wrong_targets(
    subject: &Subject,
    minimal: &Minimal,
    checks: &Checks,
    tree: &mut TestTree,
) -> Result<(), Refusal> {
    let machine: &Mealy = &subject.machine;
    let mut budget = Budget::new("trying wrong targets", WRONG_TARGET_STEPS);
    budget.spend(machine.transitions().len() * machine.states.count())?;
    for &right in machine.transitions() {
        let class = minimal.classes[right.target];
        for target in machine
            .states
            .ids()
            .filter(|&it| minimal.classes[it] != class)
        {
            let faulty = |state, input| {
                let it = *machine.step(state, input)?;
                Some(if it == right {
                    MealyTransition { target, ..it }
                } else {
                    it
                })
            };
            let start = [right.target, target];
            let shows = |inputs: &Sequence| {
                let mut at = start;
                let mut differences = inputs.iter().map_while(|&input| {
                    let (a, b) = (machine.step(at[0], input)?, faulty(at[1], input)?);
                    at = [a.target, b.target];
                    Some(a.response != b.response)
                });
                differences.any(|differs| differs)
            };
            if checks.at_end(class).iter().any(shows) {
                continue;
            }
            if let Some(rest) =
                separating_sequence(machine, faulty, start, usize::MAX, &mut budget)?
            {
                let way = subject.access_sequence(right.source);
                tree.extend(tree.root(), &[way, vec![right.input], rest].concat())?;
            }
        }
    }
    Ok(())
}
