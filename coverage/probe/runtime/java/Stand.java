package threadchart.runtime;

import java.lang.ref.WeakReference;
import java.util.List;

/** What a thread last set out to wait for, for the {@link Census} to read. */
final class Stand {
    private static final WeakTable<Stand> ALL = new WeakTable<>();

    volatile long who;
    volatile int site;
    volatile Sections lock;
    private volatile WeakReference<Object> handle = new WeakReference<>(null);

    /** Also notes whom the thread now works as. */
    static Stand of(Carrier carrier) {
        Stand stand = ALL.get(carrier.thread);
        if (stand == null) {
            stand = ALL.keepFirst(carrier.thread, new Stand());
        }
        stand.who = Steering.who(carrier);
        return stand;
    }

    /** Null for a thread that has come to no gate. */
    static Stand of(Thread thread) {
        return ALL.get(thread);
    }

    void wants(int at, Sections wanted) {
        site = at;
        lock = wanted;
    }

    void awaits(Object threadOrFuture) {
        handle = new WeakReference<>(threadOrFuture);
    }

    /** The one task whose end it waits for in a {@code get}, or 0. */
    long awaitedTask(Object blocker) {
        List<Spawn> spawns = blocker != null && blocker == handle.get() ? Handle.spawnsOf(blocker) : null;
        return spawns != null && spawns.size() == 1 ? Steering.idOf(spawns.get(0)) : 0;
    }
}
