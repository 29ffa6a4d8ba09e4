//! Probes on the calls of atomics, which are opened and closed as the accesses of fields are.

use super::calls::Call;
use super::memory::{LATE, Mode, contains_any};
use super::watcher::Watcher;
use threadchart_pcfg::ObjectKind;

const ATOMICS: &str = "AtomicBoolean AtomicInteger AtomicLong AtomicReference LongAdder DoubleAdder \
    LongAccumulator";

impl Watcher<'_, '_> {
    pub fn watch_atomic(&mut self, call: &Call, busy: &[u32]) {
        let mut objects = call.step.operations(self.pcfg).map(|it| it.1);
        let is_expected = call.acts_on(ObjectKind::Atomic);
        if objects.any(|it| it.kind == ObjectKind::Atomic && it.type_name.ends_with("Array")) {
            return self.give_up(
                call.at,
                "the elements of an atomic array are not told apart",
            );
        }
        let Some((mode, gives_value)) = atomic_mode(call.name) else {
            return;
        };
        let is_wanted = is_expected || mode != Mode::Observe && call.is_on(ATOMICS);
        if !is_wanted || call.is_redeclared {
            return;
        }
        let Some(site) = self.site_of(call) else {
            return;
        };
        let may_be_boxed = !call.is_on(ATOMICS) || call.is_on("AtomicReference");
        let is_closed = match gives_value {
            _ if call.arity.is_none() || mode == Mode::Escape => false,
            true if may_be_boxed && mode != Mode::Attempt && self.tokens.is_branch(call.span()) => {
                false
            }
            true => {
                self.pass_result(call.step, "close", site);
                true
            }
            false => self.surround(call.step, "", &format!("{}.close({site},0);", self.stub)),
        };
        if !is_closed {
            self.give_up(call.at, "no probe can tell what this call did");
            if mode != Mode::Observe {
                self.pass_receiver(call, "of", format!("{site},{}", Mode::Escape as u32));
            }
            return;
        }
        let arguments = self.arguments(call).unwrap_or_default();
        let last = arguments.last().filter(|&&last| {
            call.lambda(arguments.len() - 1).is_none()
                && !self.tokens.is_choice(last)
                && arguments.iter().any(|&it| contains_any(it, busy))
        });
        let detail = mode as u32 | last.map_or(0, |_| LATE);
        self.pass_receiver(call, "of", format!("{site},{detail}"));
        if let Some(&last) = last {
            self.pass(last, "storing", site);
        }
    }
}

/// With whether the method gives a value.
fn atomic_mode(method: &str) -> Option<(Mode, bool)> {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|it| method.starts_with(it));
    Some(match method {
        "get" | "getPlain" | "getAcquire" | "intValue" | "longValue" | "sum" => {
            (Mode::Observe, true)
        }
        "set" | "lazySet" | "setRelease" | "setPlain" | "setOpaque" | "reset" => (Mode::Set, false),
        "add" | "increment" | "decrement" | "accumulate" => (Mode::Update, false),
        _ if starts(&["compareAndSet", "weakCompareAndSet"]) => (Mode::Attempt, true),
        _ if starts(&["compareAndExchange"]) => (Mode::Escape, true),
        _ if starts(&["getAnd"]) || method.ends_with("AndGet") || method.ends_with("ThenReset") => {
            (Mode::Update, true)
        }
        _ => return None,
    })
}
