//! The CTL checker against a naive one, on seeded random models and formulas.

use crate::naive_ctl::Kripke;
use crate::random;
use fastrand::Rng;
use threadchart_explore::ctl::*;
use threadchart_explore::{Commands, Condition, Limits, PrivateFlags, Reduction, Sum};

const SEEDS: u64 = 700;
const FORMULAS: usize = 8;

/// `v3` is a variable, and `e3` the event of a label and its neighbour.
struct Numbered;

impl Vocabulary for Numbered {
    fn meaning(&self, term: &Term) -> Result<Meaning, FormulaError> {
        let (kind, digits) = term.name.text.split_at(1);
        let number: usize = digits
            .parse()
            .map_err(|_| FormulaError::new(0, "no number"))?;
        Ok(match kind {
            "v" => Meaning::Number(Sum::of_variable(number.into())),
            _ => Meaning::Truth(Proposition::Event(
                [number, number + 1].into_iter().collect(),
            )),
        })
    }
}

fn model(seed: u64) -> Guarded {
    let mut commands = match seed % 5 {
        0 => Commands::of_net(&random::net(seed)),
        kind => random::so_many_processes(seed, 2 + kind as usize % 2),
    };
    commands.commands.retain(|it| it.cuts.is_none());
    let actor = |it: &threadchart_explore::Command| {
        Some(
            it.movement
                .map_or(it.label.index(), |it| it.process.index()),
        )
    };
    // Now and then the first process is owed no turn, or its end is that of all.
    let actors = commands
        .commands
        .iter()
        .map(|it| actor(it).filter(|&it| it > 0 || !seed.is_multiple_of(7)));
    let actors = actors.collect();
    let mut halt = Condition::FALSE;
    if let Some(first) = commands
        .processes
        .first()
        .filter(|_| seed.is_multiple_of(11))
    {
        halt = Condition::Is(first.control, 3);
        commands.end = halt.clone();
        commands.commands.retain(|it| {
            it.movement
                .is_none_or(|it| it.process.index() > 0 || it.from != 3)
        });
    }
    Guarded {
        commands,
        actors,
        halt,
        event_span: if seed.is_multiple_of(3) {
            EventSpan::UntilNextStep
        } else {
            EventSpan::Instant
        },
    }
}

fn atom(rng: &mut Rng, model: &Guarded) -> String {
    match rng.u8(..16) {
        0 => "deadlock".to_owned(),
        1 => "terminated".to_owned(),
        2..5 => format!("e{}", rng.usize(..model.actors.len())),
        _ => {
            let sign = rng.choice(["==", "!=", "<=", ">"]).unwrap();
            format!(
                "v{} {sign} {}",
                rng.usize(..model.commands.variables.len()),
                rng.u8(..3)
            )
        }
    }
}

fn formula(rng: &mut Rng, model: &Guarded, depth: usize) -> String {
    let [p, q] = [(); 2].map(
        |()| match depth.checked_sub(1).filter(|_| rng.u8(..3) > 0) {
            Some(depth) => format!("({})", formula(rng, model, depth)),
            None => atom(rng, model),
        },
    );
    let quantifier = rng.choice(["A", "E"]).unwrap();
    match rng.u8(..16) {
        0 => format!("{quantifier}X {p}"),
        1..4 => format!("{quantifier}F {p}"),
        4..7 => format!("{quantifier}G {p}"),
        7 | 8 => format!("{quantifier}[{p} U {q}]"),
        9 => format!("{quantifier}[{p} W {q}]"),
        10 | 11 => format!("{p} leads to {q}"),
        12 => format!("always {p} -> possibly {q}"),
        13 => format!("!{p}"),
        _ => format!("{p} {} {q}", rng.choice(["&", "|", "->", "<->"]).unwrap()),
    }
}

fn question(text: &str, fairness: Fairness) -> Question {
    let property = Property {
        fairness,
        ..Property::parse(text, PATTERNS).unwrap()
    };
    Question::new(&property, &Numbered).unwrap()
}

fn answer(model: &Guarded, question: &Question, reduction: Reduction, states: usize) -> Answer {
    let settings = Settings {
        reduction,
        first_states: 1,
        ..Settings::new(Limits::of_states(states))
    };
    verify(model, std::slice::from_ref(question), settings)
        .unwrap()
        .remove(0)
}

/// Replays it, and holds each thing that it says against the naive checker.
fn check_evidence(kripke: &Kripke, question: &Question, evidence: &Evidence) {
    // After each number of steps: the state in which its event holds, and that in which it has passed.
    let mut states = vec![[0, 0]];
    for label in &evidence.steps {
        let steps = &kripke.steps[states[states.len() - 1][1]];
        let &(_, next) = steps
            .iter()
            .find(|it| it.0 == Some(label.index()))
            .expect("no such step");
        states.push([
            next,
            kripke.steps[next]
                .iter()
                .find(|it| it.0.is_none())
                .map_or(next, |it| it.1),
        ]);
    }
    let last = states[evidence.steps.len()][1];
    assert_eq!(kripke.values(last), evidence.values.raw);
    for milestone in &evidence.milestones {
        let holds = kripke.holds(&milestone.formula);
        assert!(
            states[milestone.after]
                .iter()
                .any(|&it| holds[it] == milestone.holds),
            "{milestone:?}"
        );
    }
    match &evidence.ending {
        Ending::Open => {}
        Ending::Deadlock | Ending::Terminated => assert_eq!(kripke.steps[last], [(None, last)]),
        Ending::Loop { start, starved, .. } => {
            assert_eq!(kripke.values(states[*start][1]), kripke.values(last));
            let mut owed = kripke.ready(last);
            for (state, label) in states[*start..].iter().zip(&evidence.steps[*start..]) {
                let ready = kripke.ready(state[1]);
                owed.retain(|it| {
                    ready.contains(it) && Some(*it) != kripke.actor(Some(label.index()))
                });
            }
            assert!(owed.iter().eq(starved), "{owed:?} against {starved:?}");
            assert!(owed.is_empty() || question.property.fairness == Fairness::None);
        }
    }
}

#[test]
fn verdicts_runs_and_vacuity_agree_with_a_naive_checker() {
    let (mut asked, mut spared, mut early, mut loops, mut vacuous) = (0, 0, 0, 0, 0);
    for seed in 0..SEEDS {
        let (model, rng) = (model(seed), &mut Rng::with_seed(seed));
        for index in 0..FORMULAS {
            let text = formula(rng, &model, index % 3);
            let question = question(
                &text,
                if rng.bool() {
                    Fairness::Weak
                } else {
                    Fairness::None
                },
            );
            let Some(kripke) = Kripke::new(&model, &question, 200) else {
                break;
            };
            let whole = &question.property.formula;
            let shown = Property::parse(&question.property.show(whole), PATTERNS).unwrap();
            assert_eq!(shown.show(&shown.formula), question.property.show(whole));
            let expected = Truth::from(kripke.holds(whole)[0]);
            let full = answer(&model, &question, Reduction::Off, usize::MAX);
            let reduced = answer(&model, &question, Reduction::On, usize::MAX);
            let part = answer(
                &model,
                &question,
                Reduction::On,
                rng.usize(1..=kripke.steps.len()),
            );
            println!("seed {seed}: {text}, {:?}", question.property.fairness);
            assert_eq!([full.truth, reduced.truth], [expected; 2]);
            assert!([expected, Truth::Unknown].contains(&part.truth));
            for found in [&full, &reduced, &part] {
                found
                    .evidence
                    .iter()
                    .for_each(|it| check_evidence(&kripke, &question, it));
                for needless in &found.vacuity.needless {
                    assert!(is_needless(&kripke, whole, needless), "{needless:?}");
                }
            }
            asked += 1;
            spared += usize::from(
                reduced.reduction == Reduction::On
                    && reduced.counts.states < kripke.steps.len() as u64,
            );
            early += usize::from(part.truth == expected && part.counts.limit.is_some());
            loops += usize::from(
                full.evidence
                    .is_some_and(|it| matches!(it.ending, Ending::Loop { .. })),
            );
            vacuous += usize::from(!full.vacuity.needless.is_empty());
        }
    }
    println!(
        "{asked} questions: {spared} reduced, {early} decided at a limit, {loops} loops, {vacuous} vacuous"
    );
    assert!(asked > 2000 && spared > 300 && early > 300 && loops > 50 && vacuous > 100);
}

/// Whether some occurrence of the part can be either constant, with the whole still true.
fn is_needless(kripke: &Kripke, whole: &Formula, part: &Formula) -> bool {
    fn replaced(formula: &Formula, part: &Formula, by: bool) -> Vec<Formula> {
        let mut all = Vec::from_iter((formula == part).then(|| Formula::constant(by)));
        for (index, operand) in formula.operands.iter().enumerate() {
            for changed in replaced(operand, part, by) {
                all.push(formula.clone());
                all.last_mut().unwrap().operands[index] = changed;
            }
        }
        all
    }
    let mut both = replaced(whole, part, true)
        .into_iter()
        .zip(replaced(whole, part, false));
    both.any(|(with_true, with_false)| kripke.holds(&with_true)[0] && kripke.holds(&with_false)[0])
}

#[test]
fn a_coarser_model_loses_no_finite_run() {
    let mut proved = 0;
    for seed in 0..SEEDS {
        let rng = &mut Rng::with_seed(seed);
        for flags in [PrivateFlags::Kept, PrivateFlags::Forgotten] {
            let mut model = model(seed);
            let [p, q, r] = [(); 3].map(|()| atom(rng, &model));
            let question = question(&format!("{p} precedes {q} & {r}"), Fairness::None);
            let kripke = Kripke::new(&model, &question, 200)
                .filter(|_| model.event_span == EventSpan::Instant);
            let Some(kripke) = kripke.filter(|_| question.survives_fewer_runs(true)) else {
                continue;
            };
            let holds = kripke.holds(&question.property.formula)[0];
            model.coarsen(std::slice::from_ref(&question), flags);
            let is_proved = answer(&model, &question, Reduction::On, 5000).truth == Truth::True;
            assert!(
                is_proved == holds || holds && flags == PrivateFlags::Forgotten,
                "seed {seed}"
            );
            proved += usize::from(is_proved);
        }
    }
    assert!(proved > 100, "{proved}");
}

#[test]
fn a_lasso_is_as_short_as_any() {
    let mut lassos = 0;
    for seed in 0..SEEDS {
        let (model, rng) = (model(seed), &mut Rng::with_seed(seed));
        let [p, q] = [(); 2].map(|()| {
            format!(
                "v{} == {}",
                rng.usize(..model.commands.variables.len()),
                rng.u8(..2)
            )
        });
        let question = question(&format!("EF ({p} & EG {q})"), Fairness::None);
        let Some(kripke) = Kripke::new(&model, &question, 100) else {
            continue;
        };
        let parts = &question.property.formula.operands[0].operands;
        let (cause, stay) = (kripke.holds(&parts[0]), kripke.holds(&parts[1].operands[0]));
        let states = 0..stay.len();
        let from_start = kripke.distances(0, &vec![true; stay.len()]);
        let within: Vec<_> = states
            .clone()
            .map(|it| kripke.distances(it, &stay))
            .collect();
        let cycle = |at: usize| {
            let each = kripke.steps[at]
                .iter()
                .filter_map(|&(label, to)| Some(within[to][at]? + label.iter().len()));
            each.min()
        };
        let ways = states
            .clone()
            .filter(|&it| cause[it])
            .flat_map(|first| states.clone().map(move |it| (first, it)));
        let least = ways
            .filter_map(|(first, at)| Some(from_start[first]? + within[first][at]? + cycle(at)?))
            .min();
        let found = answer(&model, &question, Reduction::Off, usize::MAX).evidence;
        assert_eq!(found.is_some(), least.is_some(), "seed {seed}");
        let Some(found) = found.filter(|it| it.is_shortest) else {
            continue;
        };
        assert_eq!(Some(found.steps.len()), least, "seed {seed}");
        lassos += usize::from(matches!(found.ending, Ending::Loop { .. }));
    }
    assert!(lassos > 30, "{lassos}");
}

#[test]
fn the_usual_spellings_mean_the_same() {
    let shown = |text: &str| Property::parse(text, PATTERNS).map(|it| it.show(&it.formula));
    let groups: [(&str, &[&str]); 9] = [
        ("A[p U q]", &["A(p U q)", "A [ p until q ]", "AU(p, q)"]),
        (
            "AG EF p",
            &[
                "AGEF p",
                "AG(EF(p))",
                "A G E F p",
                "A (G (E (F p)))",
                "A[] E<> p",
                "always possibly p",
            ],
        ),
        (
            "(!p & q) | r",
            &[
                "~p && q || r",
                "not p and q or r",
                "¬p ∧ q ∨ r",
                "!p /\\ q \\/ r",
            ],
        ),
        (
            "AG (p -> AF q)",
            &[
                "AG(p=>AF q)",
                "p leads to q",
                "q responds to p",
                "p --> q",
                "always p implies eventually q",
            ],
        ),
        ("p <-> (q -> r)", &["p<=>q->r", "p iff q → r"]),
        (
            "AG !(p & q)",
            &["never p & q", "never(p & q)", "NEVER (p) and (q)"],
        ),
        ("A[!q W p]", &["p precedes q"]),
        (
            "AG A & EF never",
            &["AG A && EF never", "always(A) & possibly(never)"],
        ),
        ("!((a + b) >= 2)", &["!((a + b) >= 2)", "not (a + b) >= 2"]),
    ];
    for (usual, others) in groups {
        for other in others.iter().chain([&usual]) {
            assert_eq!(shown(other).as_deref(), Ok(usual), "{other}");
        }
    }
    let deep = "!".repeat(100_000) + "p";
    let errors = [
        ("AG (p &", 7, "the formula ends"),
        ("A[p q]", 4, "`U` or `W`"),
        ("p U q", 2, "A[p U q]"),
        ("nevr p", 0, "`never`"),
        ("p preceeds q", 2, "`precedes`"),
        ("never p & never q", 10, "brackets"),
        ("EF \"p", 3, "never closed"),
        (&deep, 200, "200 operators deep"),
    ];
    for (text, offset, cause) in errors {
        let error = shown(text).unwrap_err();
        assert!(
            error.offset == offset && error.cause.contains(cause),
            "{text}: {error:?}"
        );
    }
}
