//! Exactly the mutants that each concurrency operator makes.

use crate::subject::makes;

fn class(members: &str) -> String {
    format!(
        "import java.util.concurrent.*;\nimport java.util.concurrent.locks.*;\npublic class A {{\n\
         final Object x = new Object(), y = new Object(); int n, m;\n\
         final ReadWriteLock both = new ReentrantReadWriteLock();\n{members}\n}}"
    )
}

fn shared(methods: &str) -> String {
    format!(
        "use std::sync::{{mpsc::Sender, Condvar, Mutex}};\n\
         pub struct S {{ x: Mutex<u8>, y: Mutex<u8>, gate: Mutex<()>, changed: Condvar, out: Sender<u8> }}\n\
         impl S {{\n{methods}\n}}"
    )
}

#[test]
fn monitors_are_dropped_narrowed_swapped_and_mistaken() {
    let source =
        class("public void f() {\nsynchronized (x) {\nn++;\nsynchronized (y) { m++; }\n}\n}");
    makes("drop-section", &source, &["{", "{ m++; }"]);
    makes("narrow-section", &source, &["n++; synchronized (x) {"]);
    makes(
        "swap-locks",
        &source,
        &["synchronized (y) { n++; synchronized (x) { m++; }"],
    );
    makes(
        "other-lock",
        &source,
        &["synchronized (y) {", "synchronized (x) { m++; }"],
    );
}

#[test]
fn a_synchronized_method_is_a_section_too() {
    let source = class(
        "volatile boolean stop;\npublic synchronized int f() {\nint old = n;\nreturn old + m;\n}",
    );
    makes("drop-section", &source, &["public int f() {"]);
    makes(
        "narrow-section",
        &source,
        &["public int f() { int old = n; synchronized (this) { return old + m; }"],
    );
    makes("drop-volatile", &source, &["boolean stop;"]);
}

#[test]
fn an_explicit_lock_changes_together_with_its_unlock() {
    let source = class(
        "public void f() {\nboth.writeLock().lock();\ntry { n++; } finally { both.writeLock().unlock(); }\n}\n\
         public void g() {\nboth.readLock().lock();\nh(n);\nboth.readLock().unlock();\n}",
    );
    makes(
        "drop-section",
        &source,
        &["try { n++; } finally { }", "h(n);"],
    );
    makes(
        "other-lock",
        &source,
        &["both.readLock().lock(); try { n++; } finally { both.readLock().unlock(); }"],
    );
}

#[test]
fn java_waits_signals_sends_and_joins_are_known_by_their_types() {
    let source = class(
        "final BlockingQueue<String> queue = new ArrayBlockingQueue<>(1);\n\
         public synchronized void f(java.util.Map<String, String> map) throws Exception {\n\
         while (n == 0) wait();\nnotifyAll();\nqueue.put(\"a\");\nmap.put(\"a\", \"b\");\nif (!queue.offer(\"b\")) m++;\n\
         Thread worker = new Thread(() -> {});\nworker.start();\nworker.join();\nString.join(\"a\");\n}",
    );
    makes("while-to-if", &source, &["if (n == 0) wait();"]);
    makes("notify-one", &source, &["notify();"]);
    makes("drop-signal", &source, &["- notifyAll();"]);
    makes(
        "drop-send",
        &source,
        &[
            "- queue.put(\"a\");",
            "if (!(true || queue.offer(\"b\"))) m++;",
        ],
    );
    makes("drop-join", &source, &["- worker.join();"]);
}

#[test]
fn a_guard_is_dropped_only_if_nothing_goes_through_it() {
    let source = shared(
        "pub fn f(&self) {\nlet _gate = self.gate.lock().unwrap();\nlet mut x = self.x.lock().unwrap();\n\
         let old = *x;\n*x = old;\ng();\n}",
    );
    makes(
        "drop-section",
        &source,
        &["- let _gate = self.gate.lock().unwrap();"],
    );
    makes(
        "narrow-section",
        &source,
        &[
            "drop(x); let mut x = self.x.lock().unwrap();",
            "drop(_gate);",
            "drop(x);",
        ],
    );
    makes(
        "swap-locks",
        &source,
        &["let mut x = self.x.lock().unwrap(); let _gate = self.gate.lock().unwrap();"],
    );
    makes(
        "other-lock",
        &source,
        &["let mut x = self.y.lock().unwrap();"],
    );
}

#[test]
fn rust_waits_signals_sends_and_joins_are_known_by_their_types() {
    let source = shared(
        "pub fn f(&self, path: &std::path::Path) {\nlet mut x = self.x.lock().unwrap();\n\
         while *x == 0 { x = self.changed.wait(x).unwrap(); }\nself.changed.notify_all();\n\
         let _ = self.out.send(1);\nif self.out.send(2).is_err() { return; }\n\
         let worker = std::thread::spawn(|| {});\nworker.join().unwrap();\npath.join(\"a\");\n}",
    );
    makes(
        "while-to-if",
        &source,
        &["if *x == 0 { x = self.changed.wait(x).unwrap(); }"],
    );
    makes("notify-one", &source, &["self.changed.notify_one();"]);
    makes("drop-signal", &source, &["- self.changed.notify_all();"]);
    makes(
        "drop-send",
        &source,
        &[
            "- let _ = self.out.send(1);",
            "if (false && self.out.send(2).is_err()) { return; }",
        ],
    );
    makes(
        "drop-join",
        &source,
        &["if false { worker.join().unwrap(); }"],
    );
}
