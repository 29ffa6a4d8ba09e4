//! A finding's witness as a sequence.

use super::{Deed, Lifeline, Party, Sequence, Standing, Step};
use crate::Atlas;
use threadchart_pcfg::{self as pcfg, EdgeKind, Finding, StepKind, Trace};

impl Sequence {
    /// Each thread gets to its place, and then each takes the step that goes wrong.
    pub fn of_finding(atlas: &Atlas, finding: &Finding) -> Self {
        let traces = &finding.witness.traces;
        let mut sequence = Self::default();
        for trace in traces {
            let name = trace.thread.map_or("a thread", |it| atlas.thread_name(it));
            sequence
                .lifelines
                .push(atlas.thread_lifeline(name, trace.thread));
        }
        let acts = |trace: &Trace| {
            trace
                .steps
                .iter()
                .filter(|it| it.kind == StepKind::Acts)
                .count()
        };
        let last_act = |trace: &Trace| trace.steps.iter().rposition(|it| it.kind == StepKind::Acts);
        let mut endings = Vec::new();
        for (actor, trace) in traces.iter().enumerate() {
            let (way, ending) = trace
                .steps
                .split_at(last_act(trace).unwrap_or(trace.steps.len()));
            way.iter()
                .for_each(|it| sequence.add(atlas, actor, it, Standing::Plain));
            endings.push((acts(trace), actor, ending));
        }
        // What comes between two steps of another thread comes before that thread's last.
        endings.sort_by_key(|it| it.0);
        for (_, actor, ending) in endings {
            for step in ending {
                let is_wrong = step.kind == StepKind::Acts;
                sequence.add(
                    atlas,
                    actor,
                    step,
                    if is_wrong {
                        Standing::Wrong
                    } else {
                        Standing::Plain
                    },
                );
            }
        }
        for note in &finding.witness.notes {
            let place = atlas.place(atlas.line(note.location));
            sequence
                .notes
                .push(format!("{place}: {}", note.message.replace('`', "")));
        }
        if traces.is_empty() {
            sequence
                .lifelines
                .push(atlas.thread_lifeline("a thread", None));
            let step = pcfg::Step::note(finding.location, &finding.message);
            sequence.add(atlas, 0, &step, Standing::Wrong);
        }
        // The objects stand between the first thread and the others.
        sequence.reorder(|it| (it > 0, it < traces.len()));
        sequence
    }

    fn add(&mut self, atlas: &Atlas, actor: usize, step: &pcfg::Step, standing: Standing) {
        // A witness is words, in which the first name is what the step acts on.
        let mut parts = step.message.split('`');
        let (before, name) = (parts.next().unwrap_or_default(), parts.next());
        let is_thread = before.ends_with("thread ") || before.ends_with("task ");
        let deed = match (step.kind, name) {
            (StepKind::Holds, Some(name)) => {
                Deed::Takes(self.lock(atlas, actor, name, &step.message))
            }
            (StepKind::Acts, Some(name)) if is_thread => {
                let mut others = self.lifelines.iter().enumerate();
                let other = others.find(|(at, it)| *at != actor && it.name == name);
                other.map_or(Deed::Local, |it| Deed::Gives(it.0))
            }
            (StepKind::Acts, Some(name)) => Deed::Gives(self.target(atlas, actor, name)),
            _ => Deed::Local,
        };
        let place = atlas.pcfg.show(step.location);
        self.steps.push(Step {
            actor,
            label: step.message.replace('`', ""),
            place: Some((place.file.to_owned(), place.line, Some(step.location.file))),
            deed,
            standing,
        });
    }

    fn named<'s>(&'s self, name: &'s str) -> impl Iterator<Item = usize> + Clone + 's {
        (0..self.lifelines.len()).filter(move |&it| {
            let lifeline = &self.lifelines[it];
            lifeline.name == name && matches!(lifeline.party, Party::Object(..))
        })
    }

    fn is_held_by_other(&self, lock: usize, actor: usize) -> bool {
        self.steps
            .iter()
            .any(|it| it.deed == Deed::Takes(lock) && it.actor != actor)
    }

    /// A lock of that name which another thread holds is another lock, unless both only read.
    fn lock(&mut self, atlas: &Atlas, actor: usize, name: &str, message: &str) -> usize {
        let is_shared = message.ends_with("for reading");
        let known = self
            .named(name)
            .find(|&it| is_shared || !self.is_held_by_other(it, actor));
        known.unwrap_or_else(|| self.add_object(atlas, name, Some(EdgeKind::Lock)))
    }

    /// Of several with that name, the one that another thread holds.
    fn target(&mut self, atlas: &Atlas, actor: usize, name: &str) -> usize {
        let known = self
            .named(name)
            .min_by_key(|&it| !self.is_held_by_other(it, actor));
        known.unwrap_or_else(|| self.add_object(atlas, name, None))
    }

    /// It leads to an object of the atlas only if just one has that name.
    fn add_object(&mut self, atlas: &Atlas, name: &str, kind: Option<EdgeKind>) -> usize {
        let mut named = atlas.shared.indices().filter(|&it| {
            atlas.shared[it].name == name && (kind.is_none() || atlas.kind_of(it) == kind)
        });
        self.lifelines.push(match (named.next(), named.next()) {
            (Some(only), None) => atlas.object_lifeline(name, atlas.shared[only].row.objects[0]),
            _ => Lifeline {
                name: name.to_owned(),
                noun: kind.map_or("", EdgeKind::name).to_owned(),
                party: Party::Object(kind, None),
            },
        });
        self.lifelines.len() - 1
    }
}
