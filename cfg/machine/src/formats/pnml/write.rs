//! Writes a net on one page, with no graphics.

use crate::Net;
use crate::formats::xml::{Document, Element};
use std::io::{self, Write};

const GRAMMAR: &str = "http://www.pnml.org/version-2009/grammar";

pub fn write_pnml(net: &Net, out: impl Write) -> io::Result<()> {
    let root = Element::new("pnml").with("xmlns", &format!("{GRAMMAR}/pnml"));
    let element = Element::new("net")
        .with("id", "net")
        .with("type", &format!("{GRAMMAR}/ptnet"));
    Document::write(out, root, |xml| {
        xml.nest(element, |xml| {
            label(xml, "name", &net.name)?;
            xml.nest(Element::new("page").with("id", "page"), |xml| {
                page(xml, net)
            })
        })
    })
}

fn page(xml: &mut Document<impl Write>, net: &Net) -> io::Result<()> {
    for (index, place) in net.places.iter().enumerate() {
        xml.nest(
            Element::new("place").with("id", &format!("p{index}")),
            |xml| {
                label(xml, "name", &place.name)?;
                match place.tokens {
                    0 => Ok(()),
                    tokens => label(xml, "initialMarking", &tokens.to_string()),
                }
            },
        )?;
    }
    for (index, transition) in net.transitions.iter().enumerate() {
        let id = format!("t{index}");
        xml.nest(Element::new("transition").with("id", &id), |xml| {
            label(xml, "name", &transition.name)
        })?;
        for arc in &transition.inputs {
            write_arc(xml, &format!("p{}", arc.place.index()), &id, arc.weight)?;
        }
        for arc in &transition.outputs {
            write_arc(xml, &id, &format!("p{}", arc.place.index()), arc.weight)?;
        }
    }
    Ok(())
}

fn write_arc(
    xml: &mut Document<impl Write>,
    source: &str,
    target: &str,
    weight: u32,
) -> io::Result<()> {
    let arc = Element::new("arc").with("id", &format!("{source}-{target}"));
    let arc = arc.with("source", source).with("target", target);
    let inscription = (weight != 1).then(|| weight.to_string());
    xml.list(arc, inscription, |xml, weight| {
        label(xml, "inscription", &weight)
    })
}

fn label(xml: &mut Document<impl Write>, name: &'static str, text: &str) -> io::Result<()> {
    xml.nest(Element::new(name), |xml| {
        xml.text(Element::new("text"), text)
    })
}
