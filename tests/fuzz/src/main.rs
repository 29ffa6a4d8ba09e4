//! Runs libFuzzer on the target that `FUZZ_TARGET` names.
//!
//! A panic does not end the run. For each place that panics, the shortest input is kept in the
//! working directory.

#![no_main]

use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target, fuzzer_mutate};
use std::sync::{LazyLock, Mutex};
use std::{env, fs, panic};

static TARGET: LazyLock<fn(&[u8])> = LazyLock::new(|| {
    let name = env::var("FUZZ_TARGET").unwrap_or_default();
    threadchart_fuzz::target(&name).expect("FUZZ_TARGET names a target")
});
static INPUT: Mutex<Vec<u8>> = Mutex::new(Vec::new());

fuzz_target!(init: prepare(), |input: &[u8]| -> Corpus {
    input.clone_into(&mut INPUT.lock().unwrap());
    panic::catch_unwind(|| TARGET(input)).map_or(Corpus::Reject, |()| Corpus::Keep)
});

fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    if seed.is_multiple_of(2) {
        return fuzzer_mutate(data, size, most);
    }
    let changed = threadchart_fuzz::rearrange(&data[..size], seed);
    let size = changed.len().min(most);
    data[..size].copy_from_slice(&changed[..size]);
    size
});

fn prepare() {
    LazyLock::force(&TARGET);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1);
    pool.use_current_thread().build_global().unwrap();
    panic::set_hook(Box::new(keep_input));
}

fn keep_input(panic: &panic::PanicHookInfo) {
    let place = panic.location().map(ToString::to_string);
    let file = format!("panic-{}", place.unwrap_or_default().replace('/', "-"));
    let input = INPUT.lock().unwrap();
    if !fs::metadata(&file).is_ok_and(|kept| kept.len() <= input.len() as u64) {
        eprintln!("{panic}");
        fs::write(file, &*input).unwrap();
    }
}
