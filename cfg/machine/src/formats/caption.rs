//! The lines that a drawing shows in states and on transitions.

use crate::{StateId, StateKind, Statechart, Transition, TransitionKind};

impl Statechart {
    pub fn transition_caption(&self, transition: &Transition) -> Vec<String> {
        let mut trigger = self.trigger_text(transition);
        if let Some(output) = transition.output {
            trigger = format!("{trigger} / {}", self.events[output])
                .trim_start()
                .to_owned();
        }
        let is_internal =
            transition.kind == TransitionKind::Internal && !transition.targets.is_empty();
        without_blanks([
            trigger,
            match &*transition.joined {
                [] => String::new(),
                others => format!("(also from {})", self.state_names(others)),
            },
            transition.description.clone(),
            self.condition_text(transition)
                .map(|it| format!("[{it}]"))
                .unwrap_or_default(),
            self.actions_text(&transition.actions),
            if is_internal { "(internal)" } else { "" }.to_owned(),
        ])
    }

    /// It includes the transitions that have no target, and so no arrow.
    pub fn state_caption(&self, id: StateId) -> Vec<String> {
        let state = &self.states[id];
        let name = match state.kind {
            StateKind::ShallowHistory => format!("H {}", state.name),
            StateKind::DeepHistory => format!("H* {}", state.name),
            _ => state.name.clone(),
        };
        let place = state.source.as_ref().map(|source| {
            let file = source.file.rsplit('/').next().unwrap_or_default();
            format!("{file}:{}", source.line)
        });
        let actions = [("entry", &state.entry), ("exit", &state.exit)]
            .into_iter()
            .filter(|it| !it.1.is_empty());
        let actions = actions.map(|(when, list)| format!("{when}: {}", self.actions_text(list)));
        let reactions = self
            .transitions_from(id)
            .iter()
            .filter(|it| it.targets.is_empty());
        let reactions = reactions.map(|it| format!("on {}", self.transition_caption(it).join(" ")));
        let heading = [name, state.description.clone(), place.unwrap_or_default()];
        without_blanks(heading.into_iter().chain(actions).chain(reactions))
    }

    /// For the arrow of an initial state or of a history's default.
    pub fn initial_caption(&self, id: StateId) -> Vec<String> {
        without_blanks([self.actions_text(self.states[id].initial_actions())])
    }

    /// The state's name if a drawing's language can take it bare, or else one made of its number.
    pub(super) fn drawing_id(&self, id: StateId) -> String {
        const KEYWORDS: [&str; 12] = [
            "state",
            "note",
            "direction",
            "class",
            "classdef",
            "style",
            "scale",
            "hide",
            "default",
            "click",
            "href",
            "as",
        ];
        let name = &self.states[id].name;
        let is_bare = name.starts_with(|it: char| it.is_ascii_alphabetic())
            && name.len() < 200
            && name
                .chars()
                .all(|it| it.is_ascii_alphanumeric() || it == '_')
            && name != "root"
            && !KEYWORDS.iter().any(|it| it.eq_ignore_ascii_case(name));
        if is_bare {
            name.clone()
        } else {
            format!("_{}", id.index())
        }
    }
}

fn without_blanks(lines: impl IntoIterator<Item = String>) -> Vec<String> {
    lines.into_iter().filter(|it| !it.is_empty()).collect()
}
