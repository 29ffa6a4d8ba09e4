//! Where a variable that only one region reads will be written before it is read again.
//!
//! The chart of a program resets such variables all the time, and no change to that can show.

use super::anatomy::{Anatomy, SiteId};
use super::term::Kind;
use rustc_hash::{FxHashMap, FxHashSet};
use threadchart_machine::{StateId, VariableId};

/// Empty unless the chart is plain: then a transition leads to a sibling, and no region is left.
#[derive(Default)]
pub struct Liveness(FxHashMap<VariableId, Live>);

struct Live {
    region: StateId,
    /// Those from which a read can come before a write.
    states: FxHashSet<StateId>,
}

impl Liveness {
    pub fn new(anatomy: &Anatomy) -> Self {
        if !anatomy.chart.is_plain() {
            return Self::default();
        }
        let mut readers = FxHashMap::<VariableId, Vec<SiteId>>::default();
        let mut entering = FxHashMap::<StateId, Vec<SiteId>>::default();
        for (site, transition) in anatomy.transitions() {
            entering.entry(transition.target()).or_default().push(site);
            for variable in anatomy.sites[site].label.reads() {
                readers.entry(variable).or_default().push(site);
            }
        }
        let source = |&site: &SiteId| anatomy.transition(site).source;
        let each = readers.into_iter().filter_map(|(variable, readers)| {
            let region = anatomy.sites[readers[0]].owner;
            if readers.iter().any(|&it| anatomy.sites[it].owner != region) {
                return None;
            }
            let keeps = |&&site: &&SiteId| {
                let mut actions = anatomy.sites[site].label.parts[1].parts.iter();
                actions.all(|it| it.kind != Kind::Assign(variable))
            };
            let (mut open, mut states) = (
                Vec::from_iter(readers.iter().map(source)),
                FxHashSet::default(),
            );
            while let Some(state) = open.pop() {
                if states.insert(state) {
                    open.extend(
                        entering
                            .get(&state)
                            .into_iter()
                            .flatten()
                            .filter(keeps)
                            .map(source),
                    );
                }
            }
            Some((variable, Live { region, states }))
        });
        Self(each.collect())
    }

    /// Whether nothing reads what the variable holds after the action with this index.
    pub fn is_dead(
        &self,
        anatomy: &Anatomy,
        (site, action): (SiteId, usize),
        variable: VariableId,
    ) -> bool {
        self.0.get(&variable).is_some_and(|live| {
            let nodes = anatomy.sites[site].label.nodes();
            let later = &nodes[action + nodes[action].term.size()..];
            live.region == anatomy.sites[site].owner
                && !live.states.contains(&anatomy.transition(site).target())
                && later
                    .iter()
                    .all(|it| it.term.kind != Kind::Variable(variable))
        })
    }
}
