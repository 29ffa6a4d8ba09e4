//! Whether two acquisitions can be blocked at once.

use crate::common::Tree;
use threadchart_generate::cases::{Standstill, standstill};
use threadchart_machine::Charter;
use threadchart_pcfg::{Action, EventKind, ProgramId};
use threadchart_session::{Input, LinkOptions, Sources};

/// Two threads take two locks in opposite orders, `main` after `waits`.
fn verdict(waits: &str, most_states: usize) -> Standstill {
    let source = format!(
        "class Main {{ static final Object a = new Object(), b = new Object(); static volatile boolean done;
        public static void main(String[] arguments) {{
            new Thread(() -> {{ synchronized (a) {{
                synchronized (b) {{ }} // blocked
            }} done = true; }}).start();
            {waits} synchronized (b) {{
                synchronized (a) {{ }} // blocked
        }} }} }}"
    );
    let tree = Tree::new(&[("Main.java", &source)]);
    let input = Input {
        paths: vec![tree.path("")],
        ..Input::default()
    };
    let analysis = Sources::load(&input)
        .unwrap()
        .link(&LinkOptions::default())
        .unwrap();
    let pcfg = &analysis.pcfg;
    let events = pcfg.frames.indices().flat_map(|it| pcfg.events_of(it));
    let acquisitions = events.filter(|it| {
        matches!(
            it.1.kind,
            EventKind::Operation {
                action: Action::Acquire(..),
                ..
            }
        )
    });
    let is_marked = |line: u32| {
        source
            .lines()
            .nth(line as usize - 1)
            .unwrap()
            .ends_with("// blocked")
    };
    let mut blocked: Vec<_> = acquisitions.map(|it| pcfg.moment(it.0)).collect();
    blocked.retain(|&it| is_marked(pcfg.show(pcfg.location(it)).line));
    standstill(
        &Charter::new(pcfg),
        ProgramId::new(0),
        &blocked,
        most_states,
    )
}

#[test]
fn an_inversion_deadlocks_unless_a_flag_separates_the_orders() {
    assert_eq!(verdict("", 1000), Standstill::InChart);
    assert_eq!(verdict("while (!done) { }", 1000), Standstill::Impossible);
    assert_eq!(verdict("while (!done) { }", 3), Standstill::Undecided);
}
