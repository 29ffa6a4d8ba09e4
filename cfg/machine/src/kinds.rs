//! Every kind of model, and which reader a file needs.

use crate::formats::xml_tree::root_name;
use crate::{Lts, Mealy, Net, ReadError, Statechart};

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
