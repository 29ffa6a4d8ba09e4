//! The source of the runtime, of which each JVM has one copy.

use super::template;
use xxhash_rust::xxh3::xxh3_64;

/// Names the folder for logs. Without it the runtime records nothing.
pub const LOG_VARIABLE: &str = "THREADCHART_JAVA_LOGS";

macro_rules! classes {
    ($($name:ident)*) => {
        [$((
            concat!(stringify!($name), ".java"),
            include_str!(concat!("../../runtime/java/", stringify!($name), ".java")),
        )),*]
    };
}

const CLASSES: &[(&str, &str)] = &classes! {
    Access AccessHook Backlog Carrier Cell Census Contention Contents Creations Delivery DontInline
    Envelope Envelopes Enveloping EnvelopingExchanger Facades Fact Flags Handle Hold Hook Hub Kind
    Launch Line Listing Locks LogFile Mark Marks Monitor Notes OldNews Permits Pool Run Sections
    Spawn Stand Steering Task Test Tests Trial TrialHook Waiter
    WatchedBarrier WatchedCondition WatchedFuture WatchedLatch WatchedLock WatchedPhaser
    WatchedSemaphore WatchedStage WatchedStampedLock WeakTable
};

const QUEUE_TEMPLATE: &str = include_str!("../../runtime/java/EnvelopingQueue.java.in");

/// The queues that are replaced when they are made, with the further parts of the template that
/// each one has.
pub(super) const QUEUES: [(&str, &[&str]); 9] = [
    ("ArrayBlockingQueue", &["BlockingQueue", "Unsorted"]),
    ("ConcurrentLinkedDeque", &["Deque", "Unsorted"]),
    ("ConcurrentLinkedQueue", &["Unsorted"]),
    ("DelayQueue", &["BlockingQueue", "Unsorted"]),
    (
        "LinkedBlockingDeque",
        &["BlockingQueue", "Deque", "Unsorted"],
    ),
    ("LinkedBlockingQueue", &["BlockingQueue", "Unsorted"]),
    ("LinkedTransferQueue", &["BlockingQueue", "Unsorted"]),
    ("PriorityBlockingQueue", &["BlockingQueue"]),
    ("SynchronousQueue", &["BlockingQueue", "Unsorted"]),
];

/// Each file's name and text.
pub fn sources() -> Vec<(String, String)> {
    let written = CLASSES.iter().map(|it| (it.0.into(), it.1.into()));
    written.chain(QUEUES.map(enveloping_queue)).collect()
}

/// A name for its compiled classes, which changes whenever the source does.
pub fn version() -> String {
    let all: String = sources().into_iter().map(|(_, text)| text).collect();
    format!("java-{:016x}", xxh3_64(all.as_bytes()))
}

fn enveloping_queue((class, further): (&str, &[&str])) -> (String, String) {
    let parts = template::parts(QUEUE_TEMPLATE).into_iter();
    let own = parts.filter(|part| part.is_for(|name| name == class || further.contains(&name)));
    let (item, capacity, throws) = match class {
        "ArrayBlockingQueue" => ("Object", "1", "throws InterruptedException"),
        "DelayQueue" => ("Delayed", "", ""),
        "LinkedTransferQueue" | "PriorityBlockingQueue" => ("Object", "", ""),
        _ => ("Object", "", "throws InterruptedException"),
    };
    let text = String::from_iter(own.map(|part| part.text))
        .replace("Original", class)
        .replace("Item", item)
        .replace("/* capacity */", capacity)
        .replace("/* throws */", throws);
    (format!("Enveloping{class}.java"), text)
}
