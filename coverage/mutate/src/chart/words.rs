//! Each change in the chart's own names and notation.

use super::anatomy::{Anatomy, Place, SiteId};
use super::edit::{Arrow, Edit, Tail};
use super::term::{Kind, Node, Rewrite, Term};
use threadchart_machine::{EventId, Guard, StateId, StateKind, Statechart, Transition};

impl Anatomy {
    pub fn words(&self, edit: &Edit) -> String {
        let name = |state: StateId| &self.chart.states[state].name;
        let event = |event: EventId| &self.chart.events[event];
        let depth = |kind| {
            if kind == StateKind::DeepHistory {
                "deep"
            } else {
                "shallow"
            }
        };
        match *edit {
            Edit::Label(site, index, ref rewrite) => self.rewriting(site, index, rewrite),
            Edit::Default(state, child) => {
                let old = self.names(self.chart.plain_starts(state));
                format!("{} starts in {}, not in {old}", name(state), name(child))
            }
            Edit::Remove(site) => format!("{} is deleted", self.site(site)),
            Edit::Insert(site, on) => format!("{} on {} is added", self.ends(site), event(on)),
            Edit::Retarget(arrow, head) => {
                format!(
                    "{} leads to {}, not to {}",
                    self.arrow(arrow),
                    name(head),
                    name(arrow.head)
                )
            }
            Edit::Merge { kept, gone } => format!("{} is merged into {}", name(gone), name(kept)),
            Edit::Forget(arrow) => {
                format!(
                    "{} enters {} without its history",
                    self.arrow(arrow),
                    name(self.proper(arrow.head))
                )
            }
            Edit::Swap(recalling, plain) => format!(
                "{} enters {} by its history, and {} no longer does",
                self.arrow(plain),
                name(plain.head),
                self.arrow(recalling)
            ),
            Edit::DropHistory(state) => format!("{} loses its history", name(state)),
            Edit::Depth(history, kind) => {
                format!("the history {} becomes {}", name(history), depth(kind))
            }
            Edit::Recall(arrow, kind) => {
                format!(
                    "{} enters {} by a new {} history",
                    self.arrow(arrow),
                    name(arrow.head),
                    depth(kind)
                )
            }
            Edit::Move(from, index, to) => {
                let action = self.phrase_in(&self.sites[from].label.nodes(), index);
                format!(
                    "{action} moves from {} to {}",
                    self.site(from),
                    self.site(to)
                )
            }
            Edit::AlsoOn(site, on) => format!("{} also fires on {}", self.site(site), event(on)),
        }
    }

    /// Such as `idle → busy on start`. It is the same for twins.
    pub fn heading(&self, site: SiteId) -> String {
        let (what, state) = match self.sites[site].place {
            Place::Entry(state) => ("entry", state),
            Place::Exit(state) => ("exit", state),
            Place::Initial(state) => ("default", state),
            Place::Transition => {
                let transition = self.transition(site);
                return match (&transition.trigger, &transition.inputs[..]) {
                    _ if self.is_program => format!(
                        "{} on {}",
                        self.ends(site),
                        self.chart.trigger_text(transition)
                    ),
                    (None, []) => format!("{} with {}", self.ends(site), self.trigger(transition)),
                    _ => format!("{} on {}", self.ends(site), self.trigger(transition)),
                };
            }
        };
        format!("the {what} of {}", self.chart.states[state].name)
    }

    fn site(&self, site: SiteId) -> String {
        self.heading(site) + &self.distinction(site)
    }

    /// What tells a site from its twins, and for a program where it is.
    fn distinction(&self, site: SiteId) -> String {
        let transition = self.chart.transitions.get(site.index());
        let code =
            transition.and_then(|it| Some((self.chart.states[it.source].source.as_ref()?, it)));
        let place = code.map(|(source, transition)| {
            let file = source.file.rsplit('/').next().unwrap_or_default();
            match &*transition.description {
                "" => format!(" ({file}:{})", source.line),
                deed => format!(" ({file}:{}, {deed})", source.line),
            }
        });
        ordinal(self.sites[site].twins) + &place.unwrap_or_default()
    }

    fn ends(&self, site: SiteId) -> String {
        let transition = self.transition(site);
        let sources = self.names(&Vec::from_iter(transition.sources()));
        match &transition.targets[..] {
            [] => format!("the reaction of {sources}"),
            targets => format!("{sources} → {}", self.names(targets)),
        }
    }

    fn arrow(&self, arrow: Arrow) -> String {
        match arrow.tail {
            Tail::Transition(site) => self.site(site),
            Tail::Default(state) => format!("the default of {}", self.chart.states[state].name),
        }
    }

    pub fn names(&self, states: &[StateId]) -> String {
        Vec::from_iter(states.iter().map(|&it| &*self.chart.states[it].name)).join(", ")
    }

    fn rewriting(&self, site: SiteId, index: usize, rewrite: &Rewrite) -> String {
        let nodes = self.sites[site].label.nodes();
        let (start, phrase) = nodes[index].phrase;
        let old = self.phrase_in(&nodes, start);
        let new = phrase
            .rewritten(index - start, rewrite)
            .map(|it| self.phrase(&it));
        if !nodes[start].is_trigger {
            return match new {
                Some(new) => format!("in {}, {old} becomes `{new}`", self.site(site)),
                None => format!("in {}, {old} is deleted", self.site(site)),
            };
        }
        match new {
            Some(new) => format!(
                "in {}{}, {old} becomes `{new}`",
                self.ends(site),
                self.distinction(site)
            ),
            None => format!("{} loses its only event, and is deleted", self.site(site)),
        }
    }

    /// In quotes, and told from earlier ones like it.
    fn phrase_in(&self, nodes: &[Node], index: usize) -> String {
        let term = nodes[index].term;
        let earlier = nodes[..index]
            .iter()
            .filter(|it| it.phrase.0 == it.index && it.term == term);
        format!("`{}`{}", self.phrase(term), ordinal(earlier.count()))
    }

    /// Of an action, an action's condition or a whole trigger.
    fn phrase(&self, term: &Term) -> String {
        match &term.kind {
            kind if kind.is_truth() => self.chart.guard_text(&term.to_guard()),
            kind if kind.is_action() || *kind == Kind::If => {
                self.chart.action_text(&term.to_action())
            }
            _ => {
                let mut transition =
                    Transition::new(Statechart::ROOT, EventId::new(0), Statechart::ROOT);
                self.terms().retrigger(&mut transition, term);
                self.trigger(&transition)
            }
        }
    }

    fn trigger(&self, transition: &Transition) -> String {
        let mut text = self.chart.trigger_text(transition);
        if text.is_empty() {
            text = "no event".to_owned();
        }
        match transition.guard == Guard::TRUE {
            true => text,
            false => format!("{text} [{}]", self.chart.guard_text(&transition.guard)),
        }
    }
}

fn ordinal(earlier: usize) -> String {
    match earlier {
        0 => String::new(),
        _ => format!(" (no. {})", earlier + 1),
    }
}
