//! The definitions that each channel edge carries, and what the receiver does with them.

use super::trace::{Consumer, Tracer};
use super::{Consumption, Definition, Landing, Route, Source};
use crate::sink::{Details, Heading, Sink};
use crate::survey::Survey;
use crate::{Aim, Criterion, Kind, Status, wording};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use std::sync::Arc;
use threadchart_ir::{FunctionRef, InstructionRef, Location, Span};
use threadchart_pcfg::{EdgeKind, Point, Site, SyncEdge};

pub struct Messages<'a> {
    pub carried: Vec<Carried<'a>>,
}

/// An s-use: a definition, and a channel edge that carries its value.
pub struct Carried<'a> {
    definition: Definition,
    edge: &'a SyncEdge,
    status: Status,
    consumers: Arc<[Consumer]>,
    route: Route,
    landings: Arc<[Landing]>,
}

impl<'a> Messages<'a> {
    pub fn new(survey: &'a Survey<'a>) -> Self {
        let mut tracer = Tracer::new(survey);
        let (mut sent, mut received) = (FxHashMap::default(), FxHashMap::default());
        let mut carried = Vec::new();
        let edges = survey.pcfg.sync_edges().iter();
        let edges = edges.filter(|edge| {
            edge.kind == EdgeKind::Channel && survey.request.selection.has_edge(edge)
        });
        for edge in edges {
            let status = survey.status_between([edge.from, edge.to], edge.infeasible);
            let (Some(status), Some(send), Some(receive)) =
                (status, instruction(edge.from), instruction(edge.to))
            else {
                continue;
            };
            let (consumers, landings) = &*received.entry(receive).or_insert_with(|| {
                let (consumers, landings) = tracer.consumers(receive);
                (Arc::from(consumers), Arc::from(landings))
            });
            let (definitions, sending) = &*sent.entry(send).or_insert_with(|| {
                let (definitions, sending) = tracer.definitions(send);
                (definitions, Arc::new(sending))
            });
            for (index, &definition) in definitions.iter().enumerate() {
                carried.push(Carried {
                    definition,
                    edge,
                    status,
                    consumers: Arc::clone(consumers),
                    route: Route {
                        sending: Arc::clone(sending),
                        definition: index,
                        consumption: None,
                    },
                    landings: Arc::clone(landings),
                });
            }
        }
        Self { carried }
    }

    /// Requires each s-use with each of its consumers that is of a wanted kind.
    pub fn require_uses(
        &self,
        survey: &Survey,
        criterion: Criterion,
        wanted: fn(Kind) -> bool,
    ) -> Sink {
        survey.gather(&self.carried, |carried, sink| {
            for consumer in carried.consumers.iter().filter(|it| wanted(it.kind)) {
                sink.add(carried.heading(criterion, consumer.kind), || {
                    carried.details(survey, Some(consumer))
                });
            }
        })
    }
}

impl Carried<'_> {
    pub fn heading(&self, criterion: Criterion, kind: Kind) -> Heading {
        Heading {
            criterion,
            kind,
            status: self.status,
            unreached: false,
        }
    }

    fn aim(&self, consumer: Option<&Consumer>) -> Aim {
        let consumption = consumer.map(|it| Consumption {
            landings: Arc::clone(&self.landings),
            landing: it.landing,
            reading: it.reading.clone(),
        });
        Aim::Message(Route {
            consumption,
            ..self.route.clone()
        })
    }

    pub fn details(&self, survey: &Survey, consumer: Option<&Consumer>) -> Details {
        let (pcfg, edge, definition) = (survey.pcfg, self.edge, self.definition);
        let [senders, receivers] = [&edge.from_threads, &edge.to_threads]
            .map(|it| survey.listed_threads(it.iter().copied()));
        let objects = survey.listed_objects(edge.objects.iter().copied());
        let [sender, receiver] = wording::two_threads(pcfg, &senders, &receivers);
        // The function is named only where it is not the one that the sentence is in.
        let elsewhere = |function: FunctionRef, site: Site| match function == site.function {
            true => String::new(),
            false => format!(" in `{}`", pcfg.workspace.function_name(function)),
        };
        let is_in_the_send = definition.source == Source::Expression
            && definition.function == edge.from.function
            && (definition.span.start..definition.span.end).contains(&edge.from.location.offset);
        let value = match is_in_the_send {
            true => "a message".to_owned(),
            false => definition.describe(pcfg),
        };
        let mut description = format!(
            "Have {sender} send {value}{} on {} at {}, and {receiver} receive it at {}",
            elsewhere(definition.function, edge.from),
            wording::objects(pcfg, &objects),
            wording::site(pcfg, edge.from),
            wording::site(pcfg, edge.to),
        );
        let known = survey.anchors();
        let mut anchors: SmallVec<_> = smallvec![
            definition.anchor(survey),
            known.site(edge.from),
            known.site(edge.to)
        ];
        if let Some(consumer) = consumer {
            description += &format!(
                "; with it, {}{}",
                consumer.task,
                elsewhere(consumer.function, edge.to)
            );
            anchors.push(known.construct(consumer.function, consumer.span));
        }
        let sender = &pcfg.workspace.function(edge.from.function).body;
        Details {
            from: start(definition.function, definition.span),
            to: Some(consumer.map_or(edge.to.location, |it| start(it.function, it.span))),
            via: Some([edge.from.location, edge.to.location]),
            walk: None,
            aim: sender.anatomy.is_some().then(|| self.aim(consumer)),
            anchors,
            conflict: false,
            description: (description + ".").into(),
            objects,
            threads: survey
                .listed_threads(senders.into_iter().chain(receivers))
                .into(),
        }
    }
}

fn start(function: FunctionRef, span: Span) -> Location {
    Location {
        file: function.file,
        offset: span.start,
    }
}

fn instruction(site: Site) -> Option<InstructionRef> {
    match site.point {
        Point::Instruction(instruction) => Some(InstructionRef {
            function: site.function,
            instruction,
        }),
        Point::Entry | Point::Exit => None,
    }
}
