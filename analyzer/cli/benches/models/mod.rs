//! The models that `explore` is measured on. None has a deadlock, at which Spin would stop.

use anyhow::Result;
use threadchart_machine::{Net, NetArc, NetPlace, NetTransition, PlaceId, write_pnml};

pub struct Model {
    pub name: &'static str,
    pub file: &'static str,
    pub text: Vec<u8>,
    /// Where Spin does better on another wording than on the exported one.
    pub promela: Option<&'static str>,
}

pub fn all() -> Result<[Model; 3]> {
    Ok([
        Model {
            promela: Some(include_str!("philosophers.pml")),
            ..of_net("ten philosophers", &philosophers(10))?
        },
        of_net("Kanban, five cards", &kanban(5))?,
        Model {
            name: "four Java threads and their locks",
            file: "Bank.java",
            text: bank().into_bytes(),
            promela: None,
        },
    ])
}

pub fn of_net(name: &'static str, net: &Net) -> Result<Model> {
    let mut text = Vec::new();
    write_pnml(net, &mut text)?;
    Ok(Model {
        name,
        file: "net.pnml",
        text,
        promela: None,
    })
}

/// Each thinks, takes, takes, puts and puts. The last is left-handed.
pub fn philosophers(count: usize) -> Net {
    let mut net = Net::default();
    let forks: Vec<_> = (0..count).map(|_| place(&mut net, 1)).collect();
    for seat in 0..count {
        let (left, right) = (forks[seat], forks[(seat + 1) % count]);
        let (first, second) = (left.min(right), left.max(right));
        let [thinking, hungry, holding, eating, done] =
            [1, 0, 0, 0, 0].map(|it| place(&mut net, it));
        transition(&mut net, &[thinking], &[hungry]);
        transition(&mut net, &[first, hungry], &[holding]);
        transition(&mut net, &[second, holding], &[eating]);
        transition(&mut net, &[eating], &[second, done]);
        transition(&mut net, &[done], &[first, thinking]);
    }
    net
}

/// Ciardo and Tilgner's four cells, as in the Model Checking Contest.
pub fn kanban(cards: u32) -> Net {
    let mut net = Net::default();
    let [first, left, right, last] = [(); 4].map(|()| {
        let [free, working, faulty, done] = [cards, 0, 0, 0].map(|it| place(&mut net, it));
        transition(&mut net, &[working], &[faulty]);
        transition(&mut net, &[faulty], &[working]);
        transition(&mut net, &[working], &[done]);
        Cell {
            free,
            working,
            done,
        }
    });
    transition(&mut net, &[first.free], &[first.working]);
    transition(
        &mut net,
        &[first.done, left.free, right.free],
        &[first.free, left.working, right.working],
    );
    transition(
        &mut net,
        &[left.done, right.done, last.free],
        &[left.free, right.free, last.working],
    );
    transition(&mut net, &[last.done], &[last.free]);
    net
}

struct Cell {
    free: PlaceId,
    working: PlaceId,
    done: PlaceId,
}

fn place(net: &mut Net, tokens: u32) -> PlaceId {
    let name = format!("p{}", net.places.len());
    net.places.push(NetPlace { name, tokens })
}

fn transition(net: &mut Net, inputs: &[PlaceId], outputs: &[PlaceId]) {
    let arcs = |places: &[PlaceId]| {
        places
            .iter()
            .map(|&place| NetArc { place, weight: 1 })
            .collect()
    };
    let name = format!("t{}", net.transitions.len());
    net.transitions.push(NetTransition {
        name,
        inputs: arcs(inputs),
        outputs: arcs(outputs),
    });
}

/// Tellers lock pairs of accounts, the lower first. The holders alone need more than one word.
fn bank() -> String {
    const TELLERS: usize = 4;
    const TRANSFERS: usize = 8;
    const ACCOUNTS: usize = 32;
    let accounts =
        (0..ACCOUNTS).map(|it| format!("static final Object account{it} = new Object();\n"));
    let tellers = (0..TELLERS).map(|teller| {
        let transfers = (0..TRANSFERS).map(|transfer| {
            let from = teller * TRANSFERS + transfer;
            let to = (from + TRANSFERS + 3) % ACCOUNTS;
            format!(
                "synchronized (account{}) {{ synchronized (account{}) {{ }} }}\n",
                from.min(to),
                from.max(to)
            )
        });
        format!(
            "new Thread(() -> {{ while (true) {{\n{}}} }}).start();\n",
            String::from_iter(transfers)
        )
    });
    let (accounts, tellers) = (String::from_iter(accounts), String::from_iter(tellers));
    format!(
        "class Bank {{\n{accounts}public static void main(String[] arguments) {{\n{tellers}}}\n}}\n"
    )
}
