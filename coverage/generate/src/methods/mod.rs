//! Test suites for Mealy machines.

mod apart;
mod flow;
mod identifiers;
mod identifying;
mod method;
mod minimal;
mod refusal;
mod subject;
mod suite;
mod tours;
mod traversal;
mod tree;
mod unique;
mod wording;
mod wrong_targets;

pub use method::Method;
pub use refusal::Refusal;
pub use subject::REFUSED;
pub use suite::{Guarantee, Suite};

use subject::Subject;
use threadchart_machine::Mealy;
use threadchart_pcfg::amount;

#[derive(Clone, Copy, Debug)]
pub struct Request {
    pub method: Method,
    /// How many more states than the minimal machine an implementation may have. Stating it
    /// insists on [`Guarantee::Complete`].
    pub extra_states: Option<u32>,
    pub free_inputs: FreeInputs,
    /// The largest suite that is built.
    pub most_inputs: u32,
}

/// What an input does in a state that has no transition for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FreeInputs {
    /// It is unknown, so no test tries.
    Avoided,
    /// Nothing.
    Ignored,
    /// The state stays, and a tester can see the refusal.
    Refused,
}

impl Request {
    pub const MOST_INPUTS: u32 = 20_000_000;

    pub fn new(method: Method) -> Self {
        Self {
            method,
            extra_states: None,
            free_inputs: FreeInputs::Avoided,
            most_inputs: Self::MOST_INPUTS,
        }
    }
}

pub fn suite<'a>(model: &'a Mealy, request: &Request) -> Result<Suite<'a>, Refusal> {
    let Request {
        method,
        most_inputs,
        ..
    } = *request;
    let is_tour = matches!(method, Method::Tour | Method::SwitchCover);
    if is_tour && request.extra_states.is_some_and(|extra| extra > 0) {
        return Err(Refusal::NoExtraStates(method.name()));
    }
    let subject = Subject::new(model, request)?;
    let mut notes = Vec::from_iter(subject.note_on_unreachable());
    if let free @ 1.. = subject.free_inputs() {
        let places = amount(free, "place");
        notes.push(format!(
            "The machine is partial: in {places} a state has no transition for an input. No test tries those (see --free-inputs)."
        ));
    }
    let (walks, guarantee) = match method {
        Method::Tour => (
            tours::transition_tour(&subject, most_inputs)?,
            Guarantee::Transitions,
        ),
        Method::SwitchCover => (
            tours::switch_cover(&subject, most_inputs)?,
            Guarantee::Switches,
        ),
        _ => identifying::walks(&subject, request, &mut notes)?,
    };
    Ok(Suite {
        method,
        guarantee,
        notes,
        legend: Default::default(),
        subject,
        walks,
    })
}
