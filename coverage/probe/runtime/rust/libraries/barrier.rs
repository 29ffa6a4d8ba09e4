//! The rounds of a library's barrier. Each arrival gives its count to every other wait of its round.

use super::{call, locked};
use crate::{Kind, Origin, Stamp};
use std::fmt;
use std::future::Future;
use std::sync::{Arc, Mutex};

type Arrivals = Arc<Mutex<Vec<Stamp>>>;

pub struct Rounds {
    parties: usize,
    current: Mutex<Arrivals>,
    origin: Origin,
}

impl Rounds {
    #[track_caller]
    pub fn at_caller(parties: usize) -> Self {
        Self {
            parties,
            current: Mutex::default(),
            origin: Origin::caller(),
        }
    }

    pub async fn wait<F: Future>(&self, wait: F) -> F::Output {
        let round = self.arrive();
        let result = wait.await;
        for arrival in locked(&round).iter() {
            arrival.hand_over(Kind::Signal, call::site(), self.origin);
        }
        result
    }

    fn arrive(&self) -> Arrivals {
        let mut current = locked(&self.current);
        let round = Arc::clone(&current);
        locked(&round).push(Stamp::new(call::site()));
        if locked(&round).len() >= self.parties {
            *current = Arrivals::default();
        }
        round
    }
}

impl fmt::Debug for Rounds {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("..")
    }
}
