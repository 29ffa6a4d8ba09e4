//! Flies the ground pass on each line of the input, and prints its answers. The argument gives each
//! pass its seconds. See criteria.py.

use obc::{OnBoardComputer, Radio, Telecommand, Telemetry};
use std::sync::mpsc::{Sender, channel};
use std::thread::{sleep, spawn};
use std::time::Duration;

struct Recorder(Duration, Sender<Telemetry>);

impl Radio for Recorder {
    fn transmit(&mut self, _counter: usize, packet: Telemetry) {
        sleep(self.0);
        self.1.send(packet).unwrap();
    }
}

fn answers(pass: &str) -> Vec<Telemetry> {
    let millis = |word: &str| Duration::from_millis(word.parse().unwrap());
    let (mut words, (recorder, recorded)) = (pass.split(' '), channel());
    let radio = Recorder(millis(words.next().unwrap()), recorder);
    let computer = OnBoardComputer::start(Box::new(radio));
    for word in words {
        let bytes: Vec<u8> = word.split(',').map(|it| it.parse().unwrap()).collect();
        match bytes.try_into() {
            Ok(frame) => {
                computer.receive(Telecommand::decode(frame).map_or(frame, |it| it.encode()))
            }
            Err(_) => sleep(millis(word)),
        }
    }
    computer.shut_down();
    let mut packets: Vec<_> = recorded.try_iter().collect();
    packets.retain(|it| !matches!(it, Telemetry::Housekeeping(_)));
    // A rejection may overtake the answers to earlier frames.
    packets.sort_by_key(|it| matches!(it, Telemetry::Rejected(_)));
    packets
}

fn main() {
    let deadline = Duration::from_secs(std::env::args().nth(1).unwrap().parse().unwrap());
    for pass in std::io::stdin().lines().map(Result::unwrap) {
        let (done, result) = channel();
        spawn(move || done.send(answers(&pass)));
        match result.recv_timeout(deadline) {
            Ok(packets) => println!("{packets:?}"),
            Err(_) => println!("failed"),
        }
    }
}
