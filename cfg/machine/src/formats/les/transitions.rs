//! The `EVENTO` part of a file: triggers, ends and actions.

use super::states::{history_mark, unaccented};
use super::{Reader, quoted};
use crate::{
    Action, EventId, ReadError, Recipient, StateId, StateKind, Statechart, Transition, Trigger,
};
use smallvec::SmallVec;

impl Reader<'_> {
    /// For each transition, the events that its trigger names.
    pub(super) fn transitions(&mut self) -> Result<Vec<Vec<EventId>>, ReadError> {
        let mut heard = Vec::new();
        while !self.tokens.peek(0).is_empty() {
            self.tokens.expect("EVENTO")?;
            self.transition()?;
            heard.push(self.heard.clone());
            self.tokens.skip_semicolons();
        }
        Ok(heard)
    }

    fn transition(&mut self) -> Result<(), ReadError> {
        let declared_at = Some(self.tokens.line_behind());
        self.heard.clear();
        let trigger = self.trigger()?;
        self.tokens.expect("ORIGEM")?;
        let sources = self.ends(None)?;
        self.tokens.expect("DESTINO")?;
        let targets = self.ends(Some(sources[0]))?;
        let transition = Transition {
            targets,
            inputs: SmallVec::new(),
            trigger: Some(Box::new(trigger)),
            joined: sources[1..].into(),
            actions: self.actions()?,
            declared_at,
            ..Transition::new(sources[0], EventId::new(0), Statechart::ROOT)
        };
        self.chart.transitions.push(transition);
        Ok(())
    }

    /// The sources, or with the first of them the targets.
    fn ends(&mut self, source: Option<StateId>) -> Result<SmallVec<[StateId; 2]>, ReadError> {
        let (mut states, mut ends) = (Vec::<StateId>::new(), SmallVec::new());
        while ends.is_empty() || self.tokens.eat(",") {
            let state = self.state(source)?;
            let name = |it: StateId| quoted(&self.chart.states[it].name);
            if let Some(&other) = states
                .iter()
                .find(|&&it| !self.chart.are_orthogonal(it, state))
            {
                let cause = format!(
                    "{} and {} are not in parallel regions",
                    name(other),
                    name(state)
                );
                return Err(self.tokens.error_behind(cause));
            }
            states.push(state);
            let mark = if source.is_some() {
                history_mark(&mut self.tokens)?
            } else {
                None
            };
            ends.push(mark.map_or(Ok(state), |kind| self.by_history(state, kind))?);
        }
        Ok(ends)
    }

    /// Once a transition asks for a state's history, the others enter without it.
    fn by_history(&mut self, state: StateId, kind: StateKind) -> Result<StateId, ReadError> {
        if self.chart.states[state].kind != StateKind::Xor {
            let name = quoted(&self.chart.states[state].name);
            let cause = format!("only an `OU` state has a history, and {name} is none");
            return Err(self.tokens.error_behind(cause));
        }
        self.chart
            .start_in(state, self.chart.plain_starts(state).to_vec());
        Ok(self.chart.history_of(state, kind))
    }

    pub(super) fn state(&mut self, near: Option<StateId>) -> Result<StateId, ReadError> {
        let name = self.tokens.state_name()?;
        let found = self.states.find(&self.chart, &name, near);
        found.map_err(|cause| self.tokens.error_behind(cause))
    }

    pub(super) fn trigger(&mut self) -> Result<Trigger, ReadError> {
        self.nested(|this| {
            this.series("or", Trigger::Any, |this| {
                this.series("and", Trigger::All, Self::guarded)
            })
        })
    }

    fn series(
        &mut self,
        connective: &str,
        join: fn(Vec<Trigger>) -> Trigger,
        part: fn(&mut Self) -> Result<Trigger, ReadError>,
    ) -> Result<Trigger, ReadError> {
        let mut parts = vec![part(self)?];
        while self.tokens.eat(connective) {
            parts.push(part(self)?);
        }
        Ok(if parts.len() == 1 {
            parts.remove(0)
        } else {
            join(parts)
        })
    }

    fn guarded(&mut self) -> Result<Trigger, ReadError> {
        let trigger = self.occurrence()?;
        if !self.tokens.eat("[") {
            return Ok(trigger);
        }
        let guard = self.condition()?;
        self.tokens.expect("]")?;
        Ok(Trigger::Guarded(Box::new(trigger), guard))
    }

    fn occurrence(&mut self) -> Result<Trigger, ReadError> {
        let tokens = &mut self.tokens;
        let trigger = if tokens.peek(0) == "[" || tokens.eat("lambda") || tokens.eat("λ") {
            self.has_null_event = true;
            return Ok(Trigger::Null);
        } else if tokens.eat("(") {
            self.trigger()?
        } else if tokens.eat_call(&["true", "tr"]) {
            Trigger::Becomes(true, self.condition()?)
        } else if tokens.eat_call(&["false", "fs"]) {
            Trigger::Becomes(false, self.condition()?)
        } else if tokens.eat_call(&["changed", "ch"]) {
            Trigger::Changed(self.expression()?.into_number())
        } else if tokens.eat_call(&["exit", "ex"]) {
            Trigger::Exit(self.state(None)?)
        } else if tokens.eat_call(&["entered", "en"]) {
            Trigger::Entered(self.state(None)?)
        } else if tokens.eat_call(&["t-out", "t_out"]) {
            let name = self.timeout()?;
            self.hear(&name)?
        } else {
            let name = tokens.name("an event")?;
            return self.hear(name);
        };
        self.tokens.expect(")").map(|()| trigger)
    }

    fn hear(&mut self, name: &str) -> Result<Trigger, ReadError> {
        let event = self.event(name)?;
        self.heard.push(event);
        Ok(Trigger::Event(event))
    }

    /// The name of the input that stands for it: `t-out(5seg)`.
    fn timeout(&mut self) -> Result<String, ReadError> {
        let mut span = self.tokens.name("a number")?.to_lowercase();
        if self.tokens.is_name(0) {
            span += &self.tokens.next().to_lowercase();
        }
        let unit = span.trim_start_matches(|it: char| it.is_ascii_digit());
        if unit.len() == span.len() || !["seg", "min", "hr"].contains(&unit) {
            return Err(self
                .tokens
                .error_behind("a timeout is a number and `seg`, `min` or `hr`"));
        }
        Ok(format!("t-out({span})"))
    }

    fn actions(&mut self) -> Result<Vec<Action>, ReadError> {
        let mut actions = Vec::new();
        let has_colon = self.tokens.eat(":");
        if unaccented(self.tokens.peek(0)) != "acao" {
            return if has_colon {
                Err(self.tokens.unexpected("`AÇÃO`"))
            } else {
                Ok(actions)
            };
        }
        self.tokens.next();
        self.tokens.expect("{")?;
        while !self.tokens.eat("}") {
            actions.push(self.action()?);
            if self.tokens.peek(0) != "}" && !self.tokens.eat(";") && !self.tokens.eat(",") {
                return Err(self.tokens.unexpected("`;` or `}`"));
            }
        }
        Ok(actions)
    }

    fn action(&mut self) -> Result<Action, ReadError> {
        if self.tokens.eat_call(&["clear"]) {
            let (state, is_deep) = (self.state(None)?, self.tokens.eat("*"));
            return self
                .tokens
                .expect(")")
                .map(|()| Action::Clear { state, is_deep });
        }
        let name = self.tokens.name("an action")?;
        if self.tokens.eat("=") {
            return Err(self.tokens.error_behind("`=` compares; assign with `:=`"));
        }
        if !self.tokens.eat(":=") {
            return Ok(Action::Send(self.event(name)?, Recipient::Internal));
        }
        let variable = self.variable(name)?;
        self.conditions.retain(|&it| it != variable);
        Ok(Action::Assign(variable, self.value_for(variable)?))
    }
}
