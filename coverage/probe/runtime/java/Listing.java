package threadchart.runtime;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;

/** A platform thread's place in the list of those that {@link Contention} searches. */
final class Listing extends WeakReference<Thread> {
    private static final int ADDITIONS_BETWEEN_SWEEPS = 256;
    private static final Queue<Listing> ALL = new ConcurrentLinkedQueue<>();
    private static final AtomicLong COUNT = new AtomicLong();

    /** A search that began at a lower {@link #count} may have missed the thread while it ran. */
    long since;
    volatile boolean isInWait;

    private Listing(Thread thread) {
        super(thread);
    }

    /** Null for a virtual thread, of which the JVM does not say what blocks it. */
    static Listing of(Thread thread) {
        if (thread.getClass().getName().endsWith("VirtualThread")) {
            return null;
        }
        Listing listing = new Listing(thread);
        ALL.add(listing);
        long count = COUNT.incrementAndGet();
        listing.since = thread == Thread.currentThread() ? count : 0;
        if (count % ADDITIONS_BETWEEN_SWEEPS == 0) {
            blocked();
        }
        return listing;
    }

    static long count() {
        return COUNT.get();
    }

    /** Those that are blocked on any monitor, or null for none. Also sweeps out the threads that ended. */
    static List<Listing> blocked() {
        List<Listing> blocked = null;
        for (Iterator<Listing> all = ALL.iterator(); all.hasNext(); ) {
            Listing listing = all.next();
            Thread thread = listing.get();
            Thread.State state = thread == null ? Thread.State.TERMINATED : thread.getState();
            if (state == Thread.State.TERMINATED) {
                all.remove();
            } else if (state == Thread.State.BLOCKED && !listing.isInWait) {
                blocked = blocked == null ? new ArrayList<Listing>() : blocked;
                blocked.add(listing);
            }
        }
        return blocked;
    }
}
