//! The operators, the changes that each makes, and their words.

use crate::Operator;
use threadchart_machine::{Net, NetArc, NetTransition, NetTransitionId, PlaceId};

#[derive(Clone, Copy, Debug)]
pub enum Change {
    /// Takes one arc away, adds one, or both. An arc that moves keeps its weight.
    Arc {
        side: Side,
        from: Option<Ends>,
        to: Option<Ends>,
    },
    Mark(PlaceId),
    Empty(PlaceId),
    MoveToken {
        from: PlaceId,
        to: PlaceId,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum Side {
    Input,
    Output,
}

pub type Ends = (NetTransitionId, PlaceId);
type Changes<'a> = Box<dyn Iterator<Item = Change> + 'a>;

#[rustfmt::skip]
pub const OPERATORS: [Operator; 9] = [
    Operator::new("PN-InpDel", "input", "Delete an input place of a transition"),
    Operator::new("PN-InpIns", "input", "Add an input place"),
    Operator::new("PN-InpShift", "input", "Move an input place to another transition"),
    Operator::new("PN-InpAlt", "input", "Replace an input place by another"),
    Operator::new("PN-OutDel", "output", "Delete an output place of a transition"),
    Operator::new("PN-OutIns", "output", "Add an output place"),
    Operator::new("PN-OutShift", "output", "Move an output place to another transition"),
    Operator::new("PN-OutAlt", "output", "Replace an output place by another"),
    Operator::new("PN-MarkAlt", "marking", "At the start, mark or empty a place, or move a token"),
];

/// In the order of [`OPERATORS`], once for each side.
const OF_ARCS: [fn(&Net, Side) -> Changes; 4] = [deleted, inserted, shifted, replaced];

pub fn changes(net: &Net, operator: usize) -> Changes<'_> {
    match [Side::Input, Side::Output].get(operator / OF_ARCS.len()) {
        Some(&side) => OF_ARCS[operator % OF_ARCS.len()](net, side),
        None => other_markings(net),
    }
}

fn deleted(net: &Net, side: Side) -> Changes<'_> {
    Box::new(arcs(net, side).map(move |it| Change::Arc {
        side,
        from: Some(it),
        to: None,
    }))
}

fn inserted(net: &Net, side: Side) -> Changes<'_> {
    let all = net
        .transitions
        .indices()
        .flat_map(|it| of_transition(net, it));
    Box::new(to_lacking(net, side, None, all))
}

fn shifted(net: &Net, side: Side) -> Changes<'_> {
    Box::new(arcs(net, side).flat_map(move |from| {
        let others = net.transitions.indices().map(move |it| (it, from.1));
        to_lacking(net, side, Some(from), others)
    }))
}

fn replaced(net: &Net, side: Side) -> Changes<'_> {
    let replacing = move |from: Ends| to_lacking(net, side, Some(from), of_transition(net, from.0));
    Box::new(arcs(net, side).flat_map(replacing))
}

fn other_markings(net: &Net) -> Changes<'_> {
    let empty = || {
        net.places
            .indices()
            .filter(|&it| net.places[it].tokens == 0)
    };
    let marked = || net.places.indices().filter(|&it| net.places[it].tokens > 0);
    let moves =
        marked().flat_map(move |from| empty().map(move |to| Change::MoveToken { from, to }));
    let others = empty().map(Change::Mark).chain(marked().map(Change::Empty));
    Box::new(others.chain(moves))
}

fn arcs(net: &Net, side: Side) -> impl Iterator<Item = Ends> {
    let transitions = net.transitions.iter_enumerated();
    transitions.flat_map(move |(id, it)| side.of(it).iter().map(move |arc| (id, arc.place)))
}

fn of_transition(net: &Net, transition: NetTransitionId) -> impl Iterator<Item = Ends> {
    net.places.indices().map(move |place| (transition, place))
}

/// A change for each candidate that is no arc yet.
fn to_lacking(
    net: &Net,
    side: Side,
    from: Option<Ends>,
    candidates: impl Iterator<Item = Ends>,
) -> impl Iterator<Item = Change> {
    let lacking = candidates.filter(move |&(transition, place)| {
        let arcs = side.of(&net.transitions[transition]);
        arcs.binary_search_by_key(&place, |it| it.place).is_err()
    });
    lacking
        .map(Some)
        .map(move |to| Change::Arc { side, from, to })
}

impl Side {
    fn of(self, transition: &NetTransition) -> &[NetArc] {
        match self {
            Self::Input => &transition.inputs,
            Self::Output => &transition.outputs,
        }
    }

    pub fn of_mut(self, transition: &mut NetTransition) -> &mut Vec<NetArc> {
        match self {
            Self::Input => &mut transition.inputs,
            Self::Output => &mut transition.outputs,
        }
    }
}

impl Change {
    pub(super) fn words(self, net: &Net) -> String {
        let place = |it: PlaceId| &net.places[it].name;
        let (side, from, to) = match self {
            Self::Arc { side, from, to } => (side, from, to),
            Self::Mark(it) => return format!("{} starts with a token", place(it)),
            Self::Empty(it) => return format!("{} starts empty", place(it)),
            Self::MoveToken { from, to } => {
                return format!("a token starts in {}, not in {}", place(to), place(from));
            }
        };
        let verb = match side {
            Side::Input => "takes from",
            Side::Output => "gives to",
        };
        let named = |(id, it): Ends| (&net.transitions[id].name, place(it));
        match (from.map(named), to.map(named)) {
            (Some((old, place)), Some((new, _))) if old != new => {
                format!("transition {new} {verb} {place}, and transition {old} does not")
            }
            (Some((name, old)), Some((_, new))) => {
                format!("transition {name} {verb} {new} in place of {old}")
            }
            (Some((name, old)), None) => format!("transition {name} no longer {verb} {old}"),
            (None, Some((name, new))) => format!("transition {name} also {verb} {new}"),
            (None, None) => unreachable!("a change alters an arc"),
        }
    }
}
