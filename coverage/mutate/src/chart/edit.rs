//! What a mutant alters, and the transitions and states that result.

use super::anatomy::{Anatomy, Place, SiteId};
use super::term::{Kind, Rewrite, Term};
use std::collections::BTreeMap;
use threadchart_machine::{Action, EventId, StateId, StateKind, Statechart, Transition};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Edit {
    /// Of the term with this index.
    Label(SiteId, usize, Rewrite),
    /// The state, and its new default child.
    Default(StateId, StateId),
    Remove(SiteId),
    /// A transition between the same states as this one, on the event.
    Insert(SiteId, EventId),
    Retarget(Arrow, StateId),
    Merge {
        kept: StateId,
        gone: StateId,
    },
    /// An entry by history becomes plain.
    Forget(Arrow),
    /// The first enters by history, and the second without.
    Swap(Arrow, Arrow),
    DropHistory(StateId),
    /// The history, and its new kind.
    Depth(StateId, StateKind),
    /// A plain entry becomes one by a new history.
    Recall(Arrow, StateKind),
    /// The action with this index goes to the end of the second transition.
    Move(SiteId, usize, SiteId),
    AlsoOn(SiteId, EventId),
}

/// One target of a transition, or of a state's default.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arrow {
    pub tail: Tail,
    pub head: StateId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tail {
    Transition(SiteId),
    Default(StateId),
}

/// A mutant, as its differences from the chart.
pub struct Patch<'a> {
    anatomy: &'a Anatomy,
    /// `None` for a transition that is gone.
    pub altered: BTreeMap<SiteId, Option<Transition>>,
    pub added: Option<Transition>,
    /// The chart with its states as the mutant has them, if they differ.
    restated: Option<Statechart>,
}

impl<'a> Patch<'a> {
    pub fn new(anatomy: &'a Anatomy, edit: &Edit) -> Self {
        let mut patch = Self {
            anatomy,
            altered: BTreeMap::new(),
            added: None,
            restated: None,
        };
        patch.apply(edit);
        patch
    }

    pub fn keeps_states(&self) -> bool {
        self.restated.is_none()
    }

    /// The states whose transitions differ, sorted.
    pub fn sources(&self) -> Vec<StateId> {
        let old = self.altered.keys().map(|&it| self.anatomy.transition(it));
        let new = self.altered.values().flatten().chain(&self.added);
        let mut sources = Vec::from_iter(old.chain(new).map(|it| it.source));
        sources.sort_unstable();
        sources.dedup();
        sources
    }

    /// The mutant's transitions from the state, by priority, each with what it was in the chart.
    pub fn leaving(&self, state: StateId) -> Vec<(Option<SiteId>, &Transition)> {
        let kept = self
            .anatomy
            .leaving(state)
            .filter(|it| !self.altered.contains_key(&it.0));
        let altered = self
            .altered
            .iter()
            .filter_map(|(&site, it)| Some((site, it.as_ref()?)));
        let mut all = Vec::from_iter(kept.chain(altered).map(|(site, it)| (Some(site), it)));
        all.sort_by_key(|it| it.0);
        all.extend(self.added.iter().map(|it| (None, it)));
        all.retain(|it| it.1.source == state);
        all
    }

    /// For each of [`Self::sources`], all its transitions.
    pub fn replacements(&self) -> Vec<(StateId, Vec<Transition>)> {
        let of = |state| {
            (
                state,
                self.leaving(state)
                    .into_iter()
                    .map(|it| it.1.clone())
                    .collect(),
            )
        };
        self.sources().into_iter().map(of).collect()
    }

    pub fn into_chart(mut self) -> Statechart {
        let replacements = self.replacements();
        let transitions = &mut self.chart().transitions;
        transitions.retain(|it| {
            replacements
                .binary_search_by_key(&it.source, |it| it.0)
                .is_err()
        });
        transitions.extend(replacements.into_iter().flat_map(|it| it.1));
        transitions.sort_by_key(|it| it.source);
        self.restated.unwrap_or_default()
    }

    fn apply(&mut self, edit: &Edit) {
        let anatomy = self.anatomy;
        let label = |site: SiteId| &anatomy.sites[site].label;
        match *edit {
            Edit::Label(site, index, ref rewrite) => {
                self.relabel(site, label(site).rewritten(index, rewrite))
            }
            Edit::Default(state, child) => self.start_in(state, child),
            Edit::Remove(site) => self.relabel(site, None),
            Edit::Insert(site, event) => {
                let label = Kind::Label.of([Kind::Event(event).leaf(), Kind::Actions.leaf()]);
                self.added = Some(
                    anatomy
                        .terms()
                        .relabel(anatomy.transition(site).clone(), &label),
                );
            }
            Edit::Retarget(arrow, head) => self.point(arrow, &[head]),
            Edit::Merge { kept, gone } => self.merge(kept, gone),
            Edit::Forget(arrow) => self.forget(arrow),
            Edit::Swap(recalling, plain) => {
                self.forget(recalling);
                self.point(plain, &[recalling.head]);
            }
            Edit::DropHistory(state) => anatomy
                .entries_by_history(state)
                .for_each(|it| self.forget(it)),
            Edit::Depth(history, kind) => self.chart().states[history].kind = kind,
            Edit::Recall(arrow, kind) => {
                let history = self.chart().history_of(arrow.head, kind);
                self.point(arrow, &[history]);
            }
            Edit::Move(from, index, to) => {
                let mut longer = label(to).clone();
                longer.parts[1]
                    .parts
                    .push(label(from).nodes()[index].term.clone());
                self.relabel(from, label(from).rewritten(index, &Rewrite::Delete));
                self.relabel(to, Some(longer));
            }
            Edit::AlsoOn(site, event) => self.relabel(site, Some(anatomy.also_on(site, event))),
        }
    }

    fn chart(&mut self) -> &mut Statechart {
        self.restated
            .get_or_insert_with(|| self.anatomy.chart.clone())
    }

    /// `None` if it is gone.
    fn transition(&mut self, site: SiteId) -> Option<&mut Transition> {
        let original = || Some(self.anatomy.transition(site).clone());
        self.altered.entry(site).or_insert_with(original).as_mut()
    }

    fn relabel(&mut self, site: SiteId, label: Option<Term>) {
        let anatomy = self.anatomy;
        let actions = || {
            label
                .iter()
                .flat_map(|it| it.parts[1].to_actions())
                .collect::<Vec<Action>>()
        };
        match anatomy.sites[site].place {
            Place::Entry(state) => self.chart().states[state].entry = actions(),
            Place::Exit(state) => self.chart().states[state].exit = actions(),
            Place::Initial(state) => {
                let initial = &mut self.chart().states[state].initial;
                initial.iter_mut().for_each(|it| it.actions = actions());
            }
            Place::Transition => {
                let relabelled = |it| {
                    anatomy
                        .terms()
                        .relabel(anatomy.transition(site).clone(), &it)
                };
                self.altered.insert(site, label.map(relabelled));
            }
        }
    }

    fn point(&mut self, arrow: Arrow, heads: &[StateId]) {
        let replaced = |targets: &[StateId]| {
            let others = targets.iter().filter(|&&it| it != arrow.head);
            Vec::from_iter(others.chain(heads).copied())
        };
        match arrow.tail {
            Tail::Transition(site) => {
                self.transition(site)
                    .into_iter()
                    .for_each(|it| it.targets = replaced(&it.targets).into());
            }
            Tail::Default(state) => {
                let targets = replaced(self.chart().states[state].starts());
                self.chart().start_in(state, targets);
            }
        }
    }

    fn forget(&mut self, arrow: Arrow) {
        let anatomy = self.anatomy;
        let state = anatomy.proper(arrow.head);
        // SCXML's root is no target.
        match arrow.tail == Tail::Default(state) || state == Statechart::ROOT && !anatomy.is_les() {
            true => self.point(arrow, anatomy.chart.states[arrow.head].starts()),
            false => self.point(arrow, &[state]),
        }
    }

    /// The histories that fall back on the old default follow it.
    fn start_in(&mut self, state: StateId, child: StateId) {
        let chart = &self.anatomy.chart;
        let starters = chart.states[state].histories.iter().copied().chain([state]);
        for starter in starters.filter(|&it| chart.states[it].starts() == chart.plain_starts(state))
        {
            self.chart().start_in(starter, vec![child]);
        }
    }

    /// `gone` stays in the tree, where nothing leads to it.
    fn merge(&mut self, kept: StateId, gone: StateId) {
        let anatomy = self.anatomy;
        let merged = |state| {
            if anatomy.is_within(state, gone) {
                kept
            } else {
                state
            }
        };
        for (id, site) in anatomy.sites.iter_enumerated() {
            if names(&site.label, gone) {
                self.relabel(id, Some(renamed(&site.label, gone, kept)));
            }
        }
        for (site, old) in anatomy.transitions() {
            let leads = |from, to| old.source == from && anatomy.destination(old).contains(&to);
            if leads(kept, gone) || leads(gone, kept) {
                self.altered.insert(site, None);
            } else if (old.sources().any(|it| it == gone)
                || old.targets.iter().any(|&it| merged(it) != it))
                && let Some(new) = self.transition(site)
            {
                let sources = new.joined.iter_mut().chain([&mut new.source]);
                sources.filter(|it| **it == gone).for_each(|it| *it = kept);
                new.targets.iter_mut().for_each(|it| *it = merged(*it));
                new.targets.dedup();
            }
        }
        for (id, state) in anatomy.chart.states.iter_enumerated() {
            if merged(id) == id
                && state.kind != StateKind::And
                && state.starts().iter().any(|&it| merged(it) != it)
            {
                self.chart()
                    .start_in(id, state.starts().iter().map(|&it| merged(it)).collect());
            }
        }
    }
}

fn names(term: &Term, state: StateId) -> bool {
    matches!(term.kind, Kind::In(it) | Kind::Exit(it) | Kind::Entered(it) if it == state)
        || term.parts.iter().any(|it| names(it, state))
}

fn renamed(term: &Term, old: StateId, new: StateId) -> Term {
    let mut kind = term.kind.clone();
    if let Kind::In(state) | Kind::Exit(state) | Kind::Entered(state) = &mut kind
        && *state == old
    {
        *state = new;
    }
    kind.of(term.parts.iter().map(|it| renamed(it, old, new)))
}

impl Anatomy {
    /// In SCXML, the condition holds for all of a transition's events.
    pub fn also_on(&self, site: SiteId, event: EventId) -> Term {
        let mut label = self.sites[site].label.clone();
        let trigger = match &mut label.parts[0] {
            guarded if guarded.kind == Kind::Guarded && !self.is_les() => &mut guarded.parts[0],
            trigger => trigger,
        };
        *trigger = Kind::EitherEvent.of([trigger.clone(), Kind::Event(event).leaf()]);
        label
    }

    pub fn entries_by_history(&self, state: StateId) -> impl Iterator<Item = Arrow> {
        self.chart.states[state]
            .histories
            .iter()
            .flat_map(move |&head| {
                let starters = self.chart.ancestors(head);
                let starters =
                    starters.filter(move |&it| self.chart.states[it].starts().contains(&head));
                let defaults = starters.map(move |it| Arrow {
                    tail: Tail::Default(it),
                    head,
                });
                self.entries(head).chain(defaults)
            })
    }

    /// The transitions that have this very target.
    pub fn entries(&self, head: StateId) -> impl Iterator<Item = Arrow> {
        let entering = self
            .transitions()
            .filter(move |it| it.1.targets.contains(&head));
        entering.map(move |it| Arrow {
            tail: Tail::Transition(it.0),
            head,
        })
    }
}
