//! Hovers: the threads that reach a place, the locks that they hold there, and its peers.

mod card;
mod objects;
mod threads;

use crate::capabilities::Capabilities;
use crate::graph::{Site, Subject};
use crate::view::View;
use crate::{diagnostics, text};
use card::{Card, code};
use gen_lsp_types::{Contents, Hover, MarkupContent, MarkupKind};
use threadchart_ir::{Location, Span};
use threadchart_pcfg::Finding;

pub fn hover(view: &View, at: Location, capabilities: &Capabilities) -> Option<Hover> {
    let (pcfg, site) = (view.pcfg, Site::at(view.pcfg, at));
    let is_here = |it: &&Finding| {
        it.location.file == at.file
            && diagnostics::span_of(view, it).contains(Span::new(at.offset, at.offset))
    };
    let findings: Vec<_> = view.findings().filter(is_here).collect();
    let start = site
        .as_ref()
        .map(|it| it.location)
        .or(findings.first().map(|it| it.location))?;
    let mut card = Card::new(view, capabilities.markdown);
    if let Some(site) = &site {
        match &site.subject {
            Subject::Operation(action, objects) => {
                objects::operation(&mut card, pcfg, site, *action, objects)
            }
            Subject::Creation(objects) => objects::object(&mut card, pcfg, objects),
            Subject::Field(field) => objects::field(&mut card, pcfg, *field),
            Subject::Start(threads) => threads::operation(&mut card, pcfg, site, "Starts", threads),
            Subject::Join(threads) => threads::operation(&mut card, pcfg, site, "Joins", threads),
            Subject::Entry(threads) => threads::entry(&mut card, pcfg, threads),
        }
    }
    for finding in findings {
        let page = code(&format!("threadchart explain {}", finding.rule));
        card.heading(
            &format!("{}:", finding.rule),
            &format!("{}. See {page}.", finding.help),
        );
        if !capabilities.related_information {
            let steps = pcfg.related(&finding.witness);
            card.list("How it happens", &steps, |card, (at, step)| {
                format!("{}: {step}", card.place(*at))
            });
        }
    }
    let kind = match capabilities.markdown {
        true => MarkupKind::Markdown,
        false => MarkupKind::PlainText,
    };
    Some(Hover {
        contents: Contents::MarkupContent(MarkupContent {
            kind,
            value: card.finish()?,
        }),
        range: site.map(|_| view.range(at.file, text::word(view.text(at.file), start.offset))),
    })
}
