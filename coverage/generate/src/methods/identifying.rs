//! The methods that check which state each transition leads to: uio, ds, w, wp and hsi.

use super::apart::Apartness;
use super::identifiers::{Style, harmonised_identifiers, without_prefixes};
use super::minimal::Minimal;
use super::refusal::Refusal;
use super::subject::{ByState, Sequence, Subject};
use super::traversal::{Checks, OwnAt, Traversal};
use super::tree::{TestTree, Walk};
use super::unique::{distinguishing_sequence, unique_sequences};
use super::wording::listed;
use super::wrong_targets::catch_wrong_targets;
use super::{Guarantee, Method, Request};
use threadchart_pcfg::amount;

/// Where some states are not apart, a complete suite grows exponentially. One that is larger than
/// this must be asked for.
const MODEST_INPUTS: u32 = 100_000;
/// How many such pairs a note names.
const COMPATIBLE_PAIRS: usize = 5;

pub fn walks(
    subject: &Subject,
    request: &Request,
    notes: &mut Vec<String>,
) -> Result<(Vec<Walk>, Guarantee), Refusal> {
    let minimal = Minimal::of(subject)?;
    notes.extend(minimal.note(subject));
    let machine = &minimal.machine;
    let bound = machine.states.count() + request.extra_states.unwrap_or(0) as usize;
    let (apartness, checks) = identification(subject, &minimal, request)?;
    let traversal = |apartness: &Apartness| {
        Traversal::new(
            subject,
            &minimal,
            &apartness.cliques(machine.states.count()),
            bound,
        )
    };
    let build = |traversal: Traversal, most_inputs| {
        Refusal::if_above(most_inputs, traversal.least_inputs(&checks))?;
        let mut tree = TestTree::new(&subject.machine, most_inputs);
        traversal.build(&checks, &mut tree).map(|()| tree)
    };
    let compatible = note_on_compatible(subject, &minimal, &apartness);
    let may_settle_for_less = compatible.is_some() && request.extra_states.is_none();
    let limit = request.most_inputs;
    let first_limit = if may_settle_for_less {
        limit.min(MODEST_INPUTS)
    } else {
        limit
    };
    let (mut tree, is_complete) = match build(traversal(&apartness), first_limit) {
        Ok(tree) => (tree, true),
        Err(_) if may_settle_for_less => (build(traversal(&Apartness::AllPairs), limit)?, false),
        Err(refusal) => return Err(explained(refusal, compatible.as_deref())),
    };
    if request.method == Method::Uio && request.extra_states.is_none() {
        notes.push(
            "With --extra-states 0 it also verifies the sequences, and is complete.".to_owned(),
        );
        return Ok((tree.into_walks(), Guarantee::Targets));
    }
    tree.most_inputs = limit;
    let finds_single_faults = (!is_complete || minimal.merged().next().is_some())
        && match catch_wrong_targets(subject, &minimal, &checks, &mut tree) {
            Ok(()) => true,
            Err(Refusal::Bound { .. }) => false,
            Err(refusal) => return Err(refusal),
        };
    notes.extend(compatible.map(|fact| match is_complete {
        true => format!("{fact}, so the tests are longer."),
        false => format!(
            "{fact}, so the complete suite has more than {}. Ask for it with --extra-states 0, or say what other inputs do with --free-inputs.",
            amount(first_limit, "input")
        ),
    }));
    let guarantee = match (is_complete, finds_single_faults) {
        (true, _) => Guarantee::Complete { states: bound },
        (false, true) => Guarantee::SingleFaults,
        (false, false) => Guarantee::Targets,
    };
    if is_complete && finds_single_faults {
        notes.push("It also finds any one wrong output or target among the reachable states as they are written.".to_owned());
    }
    Ok((tree.into_walks(), guarantee))
}

/// Which states the method tells apart, and by which sequences.
fn identification(
    subject: &Subject,
    minimal: &Minimal,
    request: &Request,
) -> Result<(Apartness, Checks), Refusal> {
    let machine = &minimal.machine;
    let name = |state| minimal.name(subject, state);
    // Where these two find their sequences, all states are apart.
    Ok(match request.method {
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
    })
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
        more => format!(" ({})", amount(more, "more such pair")),
    };
    let names = listed(&named);
    (!named.is_empty()).then(|| format!("No input sequence that both define tells {names}{rest}"))
}

fn explained(mut refusal: Refusal, compatible: Option<&str>) -> Refusal {
    if let (Refusal::TooLarge { cause, .. }, Some(fact)) = (&mut refusal, compatible) {
        *cause = format!(
            ". {fact}. Say what other inputs do with --free-inputs, or leave out --extra-states for a weaker guarantee"
        );
    }
    refusal
}
