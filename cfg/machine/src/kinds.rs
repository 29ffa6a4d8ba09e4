//! Every kind of model, and which reader a file needs.

use crate::formats::mealy_dot::line_of_choice;
use crate::formats::xml_tree::root_name;
use crate::{FlatStates, Lts, Mealy, Net, ReadError, Sort, Statechart, Variable};

const LONGEST_QUOTE: usize = 60;

#[derive(Clone, Debug)]
pub enum Model {
    Statechart(Statechart),
    Mealy(Mealy),
    Lts(Lts),
    Net(Net),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModelFormat {
    Scxml,
    Pcml,
    Pnml,
    Aut,
    Dot,
    Les,
    /// One of the XML formats; the root element says which.
    Xml,
}

impl Model {
    pub fn read(text: &str, format: ModelFormat) -> Result<Self, ReadError> {
        match format {
            ModelFormat::Scxml => crate::read_scxml(text).map(Self::Statechart),
            ModelFormat::Pcml => crate::read_pcml(text).map(Self::Statechart),
            ModelFormat::Pnml => crate::read_pnml(text).map(Self::Net),
            ModelFormat::Xml => Self::read(text, ModelFormat::of_xml(text)?),
            ModelFormat::Les => crate::read_les(text),
            ModelFormat::Aut => crate::read_aut(text).map(Self::Lts),
            ModelFormat::Dot => crate::read_mealy_dot(text).map(Self::Mealy),
        }
    }

    /// Whether it is a net that is unbounded, or an interpreted chart with a number that may be.
    pub fn seems_endless(&self) -> bool {
        let may_grow = |it: &Variable| it.most.is_none() && it.sort != Sort::Boolean;
        match self {
            Self::Statechart(chart) => !chart.is_plain() && chart.variables.iter().any(may_grow),
            Self::Net(net) => net.is_surely_unbounded(),
            Self::Mealy(_) | Self::Lts(_) => false,
        }
    }

    /// Of its states, events, variables, places and transitions.
    pub fn names(&self) -> Vec<&String> {
        match self {
            Self::Statechart(chart) => {
                let states = chart.states.iter().map(|it| &it.name);
                let variables = chart.variables.iter().map(|it| &it.name);
                states.chain(variables).chain(&chart.events).collect()
            }
            Self::Mealy(machine) => {
                let mut names = Vec::from_iter(machine.inputs.iter().chain(&machine.outputs));
                if let FlatStates::Named(states) = &machine.states {
                    names.extend(states);
                }
                names
            }
            Self::Lts(system) => system.labels.iter().collect(),
            Self::Net(net) => {
                let transitions = net.transitions.iter().map(|it| &it.name);
                let places = net.places.iter().map(|it| &it.name);
                places.chain(transitions).collect()
            }
        }
    }

    /// "a statechart", "a Petri net".
    pub fn noun(&self) -> &'static str {
        match self {
            Self::Statechart(_) => "a statechart",
            Self::Mealy(_) => "a Mealy machine",
            Self::Lts(_) => "a transition system",
            Self::Net(_) => "a Petri net",
        }
    }
}

/// Letters that could not be decoded all read alike, so names that have them would be confused.
pub fn refuse_garbled<'a>(
    text: &str,
    names: impl IntoIterator<Item = &'a String>,
) -> Result<(), ReadError> {
    let garble = char::REPLACEMENT_CHARACTER;
    let Some(name) = names.into_iter().find(|it| it.contains(garble)) else {
        return Ok(());
    };
    let offset = text.find(name).or(text.find(garble)).unwrap_or(0);
    let name = &name[..name.floor_char_boundary(LONGEST_QUOTE)];
    let cause = format!("the name `{name}` has a letter that cannot be read");
    Err(ReadError::at(text, offset, cause))
}

impl ModelFormat {
    /// In any letter case.
    pub fn of_extension(extension: &str) -> Option<Self> {
        Some(match extension.to_ascii_lowercase().as_str() {
            "scxml" => Self::Scxml,
            "pcml" => Self::Pcml,
            "pnml" => Self::Pnml,
            "les" => Self::Les,
            "aut" => Self::Aut,
            "dot" | "gv" => Self::Dot,
            "xml" => Self::Xml,
            _ => return None,
        })
    }

    /// The line of `text` that gives `state` a second way to take `input`.
    pub fn line_of_choice(self, text: &str, state: &str, input: &str) -> Option<u32> {
        (self == Self::Dot).then(|| line_of_choice(text, state, input))?
    }

    fn of_xml(text: &str) -> Result<Self, ReadError> {
        let (name, offset) =
            root_name(text).ok_or_else(|| ReadError::new(1, "no XML element was found"))?;
        match name.to_ascii_lowercase().as_str() {
            "scxml" => Ok(Self::Scxml),
            "pcml" | "states" => Ok(Self::Pcml),
            "pnml" => Ok(Self::Pnml),
            _ => {
                let cause = format!(
                    "the root element is <{name}>, and that of a model is <scxml>, <PcML> or <pnml>"
                );
                Err(ReadError::at(text, offset, cause))
            }
        }
    }
}
