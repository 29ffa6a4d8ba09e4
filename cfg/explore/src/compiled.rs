//! The kinds of model that compile to guarded commands, and the names of their steps.

use crate::{
    Commands, Commentary, Exceptions, Flat, Graph, Label, Limits, Packed, ProcessId, PromelaError,
    Regions, System, promela, to_lts, to_mealy,
};
use threadchart_machine::{Lts, Mealy, Model, Net, StateId, Statechart};

/// Enough for a producer to run well ahead of its consumer.
pub const DEFAULT_HEADROOM: i64 = 15;

pub enum Compiled<'a> {
    Net(&'a Net, Commands),
    Regions(Regions<'a>),
    Graph(Graph<'a>),
}

impl<'a> Compiled<'a> {
    /// `None` for a statechart that is not plain. A plain one loses its exceptions, and its
    /// counters get [`DEFAULT_HEADROOM`].
    pub fn new(model: &'a Model) -> Option<Self> {
        Some(match model {
            Model::Net(net) => Self::Net(net, Commands::of_net(net)),
            Model::Mealy(mealy) => Self::Graph(Graph::Mealy(mealy)),
            Model::Lts(lts) => Self::Graph(Graph::Lts(lts)),
            Model::Statechart(chart) if chart.is_plain() => {
                let mut regions = Regions::new(chart, Statechart::ROOT, Exceptions::LeftOut);
                regions.commands.limit_counters(DEFAULT_HEADROOM);
                Self::Regions(regions)
            }
            Model::Statechart(_) => return None,
        })
    }

    /// A net's transitions are inputs with no output.
    pub fn to_mealy(&self, limits: Limits) -> Flat<Mealy> {
        to_mealy(&mut *self.system(), limits, |label| self.event(label))
    }

    /// A label is an input, followed by `/` and the outputs if there are any.
    pub fn to_lts(&self, limits: Limits) -> Flat<Lts> {
        to_lts(&mut *self.system(), limits, |label| self.event_text(label))
    }

    pub fn promela(&self) -> Result<String, PromelaError> {
        match self {
            Self::Net(_, commands) | Self::Regions(Regions { commands, .. }) => {
                promela(commands, self)
            }
            Self::Graph(graph) => promela(&graph.commands(), self),
        }
    }

    pub fn system(&self) -> Box<dyn System + '_> {
        match self {
            Self::Net(_, commands) | Self::Regions(Regions { commands, .. }) => {
                Box::new(Packed::new(commands))
            }
            Self::Graph(graph) => Box::new(*graph),
        }
    }

    /// The input and the outputs of a step.
    pub fn event(&self, label: Label) -> (&'a str, Vec<&'a str>) {
        match *self {
            Self::Net(net, _) => (&net.transitions[label.index()].name, Vec::new()),
            Self::Regions(Regions { chart, .. }) => {
                let transition = &chart.transitions[label.index()];
                let [input, output] =
                    [transition.input(), transition.output].map(|it| Some(&*chart.events[it?]));
                (input.unwrap_or_default(), Vec::from_iter(output))
            }
            Self::Graph(Graph::Mealy(mealy)) => {
                let transition = mealy.transitions()[label.index()];
                (
                    &mealy.inputs[transition.input],
                    mealy.output_names(transition.response).collect(),
                )
            }
            Self::Graph(Graph::Lts(lts)) => (
                &lts.labels[lts.transitions[label.index()].label],
                Vec::new(),
            ),
        }
    }

    pub fn event_text(&self, label: Label) -> String {
        match self.event(label) {
            (input, outputs) if outputs.is_empty() => input.to_owned(),
            (input, outputs) => format!("{input}/{}", outputs.join(",")),
        }
    }
}

impl Commentary for Compiled<'_> {
    fn step(&self, label: Label) -> String {
        let mut parts = vec![self.event_text(label)];
        if let Self::Regions(Regions { chart, .. }) = self {
            let transition = &chart.transitions[label.index()];
            parts.extend(place(chart, transition.source));
            parts.push(transition.description.clone());
        }
        parts.join(" ")
    }

    fn process(&self, process: ProcessId) -> String {
        match self {
            Self::Regions(regions) => regions.chart.states[regions.regions[process]]
                .description
                .clone(),
            _ => String::new(),
        }
    }
}

fn place(chart: &Statechart, state: StateId) -> Option<String> {
    let source = chart.states[state].source.as_ref()?;
    Some(format!("{}:{}", source.file, source.line))
}
