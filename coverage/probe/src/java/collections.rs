//! Probes that follow items through collections, and through queues of the program's own classes.

use super::calls::{Call, Receiver};
use super::watcher::{Step, Watcher};
use threadchart_pcfg::ObjectKind;
use threadchart_resolve::TypeId;

/// In the order of the runtime's `Contents.Mode`.
#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Survey,
    LookUp,
    Change,
    Attempt,
    Fill,
    Compute,
    Disturb,
    Send,
    Receive,
}

/// The first that has a method is its mode.
const OF_COLLECTIONS: [(Mode, &str); 6] = [
    (
        Mode::Survey,
        "size isEmpty remainingCapacity forEach iterator listIterator descendingIterator elements \
        stream parallelStream toArray values keySet keys entrySet",
    ),
    (
        Mode::LookUp,
        "get getOrDefault getFirst getLast peek peekFirst peekLast element first last elementAt \
        firstElement lastElement",
    ),
    (Mode::Change, "put set"),
    (
        Mode::Attempt,
        "add/1 offer offerFirst offerLast addIfAbsent replace addAll remove removeFirst removeLast \
        poll pollFirst pollLast pop removeAll retainAll removeElement removeIf",
    ),
    (Mode::Fill, "putIfAbsent"),
    (Mode::Compute, "compute merge"),
];
const GIVING_NO_VALUE: &str = "add/2 addFirst addLast addElement push putAll clear";
/// Their last argument is put in.
const STORING: &str = "add addFirst addLast addElement addIfAbsent push offer offerFirst offerLast \
    put putIfAbsent replace set";
const OTHER_WRITES: &str = "computeIfAbsent computeIfPresent addAllAbsent sort";

/// Their first argument is the message.
const SENDS: &str = "add addFirst addLast push offer offerFirst offerLast put putFirst putLast \
    transfer tryTransfer";
const RECEIVES: &str =
    "poll pollFirst pollLast remove removeFirst removeLast pop take takeFirst takeLast";

const UNTRACED: &str = "a collection does not say which write this call made or saw";

impl Watcher<'_, '_> {
    pub fn watch_collection(&mut self, step: &Step, call: Option<&Call>) {
        if !(step.operations(self.pcfg)).any(|it| it.1.kind == ObjectKind::Collection) {
            return;
        }
        let is_watched = match call {
            Some(call) => self.watch_collection_call(call),
            None => self.watch_loop(step).is_some(),
        };
        if !is_watched {
            self.give_up(step.instruction.at, UNTRACED);
        }
    }

    /// A queue of a subclass cannot be replaced, so its messages are known by identity alone.
    pub fn watch_own_queue(&mut self, call: &Call) {
        let arguments = self.arguments(call).unwrap_or_default();
        let message = arguments
            .first()
            .filter(|&&it| call.lambda(0).is_none() && !self.tokens.is_choice(it));
        let mode = match message {
            Some(_) if call.is(SENDS) => Mode::Send,
            _ if call.is(RECEIVES)
                && call.arity.is_some()
                && !self.tokens.is_branch(call.span()) =>
            {
                Mode::Receive
            }
            _ => return,
        };
        let Some(leading) = self.begin_call(call, mode) else {
            return;
        };
        match message {
            Some(&message) if mode == Mode::Send => self.pass(message, "item", leading),
            _ => self.pass_result(call.step, "touched", leading),
        }
    }

    /// Passes the receiver through a probe that claims nothing of what the call does.
    pub fn disturb(&mut self, call: &Call) {
        self.begin_call(call, Mode::Disturb);
    }

    pub fn watch_loop(&mut self, step: &Step) -> Option<()> {
        let (tokens, keyword) = (&self.tokens, self.tokens.at(step.instruction.at));
        let close = tokens
            .partner(keyword + 1, "(")
            .filter(|_| tokens.text(keyword) == "for")?;
        let colon = tokens
            .outermost(keyword + 2..close)
            .find(|&it| tokens.text(it) == ":")?;
        let source =
            Some(tokens.stretch(colon + 1, close - 1)).filter(|&it| !tokens.is_choice(it))?;
        let site = self.site(step.instruction.at);
        self.pass(source, "touch", format!("{site},{}", Mode::Survey as u32));
        Some(())
    }

    fn watch_collection_call(&mut self, call: &Call) -> bool {
        // An iterator's `remove`, `add` and `set` give no value.
        if call.is_on("Iterator ListIterator") || self.may_mean_outer_class(call) {
            return false;
        }
        let is_void = call.is(GIVING_NO_VALUE);
        let listed = OF_COLLECTIONS
            .iter()
            .find(|it| call.is(it.1))
            .map(|it| it.0);
        let Some(mode) = listed.or(is_void.then_some(Mode::Change)) else {
            if call.is(OTHER_WRITES) && call.has_value_receiver() {
                self.disturb(call);
            }
            return false;
        };
        let can_change_type =
            !is_void && mode != Mode::Survey && self.tokens.is_branch(call.span());
        if call.is_redeclared
            || !call.has_value_receiver()
            || call.arity.is_none()
            || can_change_type
        {
            return false;
        }
        let Some(site) = self.begin_call(call, mode) else {
            return false;
        };
        let arguments = self.arguments(call).unwrap_or_default();
        if let Some(&item) = arguments.last().filter(|_| call.is(STORING))
            && call.lambda(arguments.len() - 1).is_none()
            && !self.tokens.is_choice(item)
        {
            self.pass(item, "item", &site);
        }
        if is_void {
            return self.surround(
                call.step,
                "",
                &format!("{}.touched({site},null);", self.stub),
            );
        }
        if mode != Mode::Survey {
            self.pass_result(call.step, "touched", site);
        }
        true
    }

    /// The table gives each collection the methods of all, so an unqualified name that seems
    /// inherited may be one of a class around it.
    fn may_mean_outer_class(&self, call: &Call) -> bool {
        let (types, functions) = (
            &self.pcfg.declarations.types,
            &self.pcfg.declarations.functions,
        );
        let outer = |&inner: &TypeId| types[inner].outer;
        let around = std::iter::successors(call.declared.as_ref().and_then(outer), outer);
        let mut lineages = around.flat_map(|it| types[it].ancestors.iter().copied().chain([it]));
        matches!(call.receiver, Receiver::Implied(_))
            && lineages.any(|it| {
                types[it].kind.is_some()
                    || (types[it].members.iter()).any(|&key| functions[key].name == call.name)
            })
    }

    /// Gives the text of the number that the call's next probe is to pass.
    fn begin_call(&mut self, call: &Call, mode: Mode) -> Option<String> {
        let (site, mode) = (self.site(call.at), mode as u32);
        if call.receiver == Receiver::Super {
            return Some(format!("{}.touching({site},{mode},this)", self.stub));
        }
        self.pass_receiver(call, "touch", format!("{site},{mode}"));
        call.has_value_receiver().then(|| site.to_string())
    }
}
