//! The actions that nothing visible depends on. A change among those is equivalent, with no search.

use super::anatomy::Anatomy;
use super::edit::Edit;
use super::liveness::Liveness;
use super::sight::Moments;
use super::term::{Kind, Term};
use rustc_hash::FxHashSet;
use threadchart_machine::{EventId, Operator, Recipient, Variable, VariableId};

pub struct Influence {
    /// The variables that a trigger reads, a fault can hang on, or such a variable gets its value from.
    variables: FxHashSet<VariableId>,
    /// The events that some trigger names. `None` if any may be seen.
    events: Option<FxHashSet<EventId>>,
    liveness: Liveness,
}

impl Influence {
    pub fn new(anatomy: &Anatomy, moments: Moments) -> Self {
        let labels = || anatomy.sites.iter().map(|it| &it.label);
        let named = labels()
            .flat_map(Term::nodes)
            .filter_map(|it| it.term.event());
        let events = FxHashSet::from_iter(named.chain(anatomy.broadcasts.keys().copied()));
        let hears_all = events.iter().any(|&it| anatomy.chart.events[it] == "*");
        let unset = anatomy
            .chart
            .variables
            .iter_enumerated()
            .filter(|it| it.1.initial == Variable::UNSET);
        let mut influence = Self {
            variables: unset
                .map(|it| it.0)
                .chain(labels().flat_map(|it| it.parts[0].reads()))
                .collect(),
            events: (moments == Moments::End && !hears_all).then_some(events),
            liveness: Liveness::new(anatomy),
        };
        let nodes = labels().flat_map(Term::nodes).map(|it| it.term);
        let mut silent =
            Vec::from_iter(nodes.filter(|it| matches!(it.kind, Kind::Assign(_) | Kind::If)));
        loop {
            let heard =
                Vec::from_iter(silent.extract_if(.., |it| !influence.is_silent(anatomy, it)));
            if heard.is_empty() {
                return influence;
            }
            influence
                .variables
                .extend(heard.into_iter().flat_map(|it| it.parts[0].reads()));
        }
    }

    pub fn is_inert(&self, anatomy: &Anatomy, edit: &Edit) -> bool {
        let &Edit::Label(site, index, ref rewrite) = edit else {
            return false;
        };
        let node = anatomy.sites[site].label.nodes()[index];
        let (start, action) = node.phrase;
        let is_unseen = |action: &Term| match action.kind {
            Kind::Assign(variable) if self.liveness.is_dead(anatomy, (site, start), variable) => {
                self.is_silent(anatomy, &action.parts[0])
            }
            _ => self.is_silent(anatomy, action),
        };
        action.kind.is_action()
            && is_unseen(action)
            && action
                .rewritten(index - start, rewrite)
                .is_none_or(|it| is_unseen(&it))
    }

    fn is_silent(&self, anatomy: &Anatomy, action: &Term) -> bool {
        let is_own_silent = match &action.kind {
            Kind::Assign(variable) => !self.variables.contains(variable),
            Kind::Send(event, recipient) => self.events.as_ref().is_some_and(|heard| {
                !heard.contains(event)
                    || !anatomy.is_les() && matches!(recipient, Recipient::Other(_))
            }),
            Kind::Apply(operator) => matches!(
                operator,
                Operator::Multiply | Operator::Minimum | Operator::Maximum
            ),
            Kind::Variable(id) | Kind::Flag(id) => {
                anatomy.chart.variables[*id].initial != Variable::UNSET
            }
            Kind::Clear(..) => false,
            _ => true,
        };
        is_own_silent && action.parts.iter().all(|it| self.is_silent(anatomy, it))
    }
}
