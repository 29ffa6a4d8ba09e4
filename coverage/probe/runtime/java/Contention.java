package threadchart.runtime;

import java.lang.management.LockInfo;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Finds the threads that wait for a monitor. No probe can stand before the entry of a synchronized
 * method, so the holder looks for them as it leaves.
 */
final class Contention {
    private static final int EAGER_SEARCHES = 64;
    private static final int REST_FOR_EACH_NANO = 50;
    private static final long LONGEST_REST_NANOS = 5_000_000;
    private static final int LISTINGS_BETWEEN_SWEEPS = 256;
    private static final Queue<WeakReference<Carrier>> CARRIERS = new ConcurrentLinkedQueue<>();
    private static final AtomicInteger LISTINGS = new AtomicInteger();

    static volatile boolean isWanted;
    /** False once the JVM has refused to say what a thread is blocked on. */
    private static volatile boolean isAnswering = true;

    private int searches;
    private long restsUntil;

    static boolean canSee(Carrier carrier) {
        return isAnswering && carrier.isListed;
    }

    /** A search takes time for each thread, so a busy thread rests between two. */
    boolean isDue() {
        return searches < EAGER_SEARCHES || System.nanoTime() - restsUntil >= 0;
    }

    static void list(Carrier carrier) {
        if (!carrier.thread.getClass().getName().endsWith("VirtualThread")) {
            carrier.isListed = CARRIERS.add(new WeakReference<>(carrier));
            if (LISTINGS.incrementAndGet() % LISTINGS_BETWEEN_SWEEPS == 0) {
                blockedThreads();
            }
        }
    }

    /** The caller holds the monitor. Null stands for none. */
    List<Carrier> blockedOn(Object monitor, List<Carrier> known) {
        long start = System.nanoTime();
        List<Carrier> blocked = blockedThreads();
        for (int i = blocked == null ? -1 : blocked.size() - 1; i >= 0; i--) {
            Carrier carrier = blocked.get(i);
            if (!(known != null && known.contains(carrier) || isBlockedOn(carrier.thread, monitor))) {
                blocked.remove(i);
            }
        }
        long end = System.nanoTime();
        restsUntil = end + Math.min(REST_FOR_EACH_NANO * (end - start), LONGEST_REST_NANOS);
        searches = Math.min(searches + 1, EAGER_SEARCHES);
        return blocked;
    }

    /** Also sweeps out the threads that have ended. */
    private static List<Carrier> blockedThreads() {
        List<Carrier> blocked = null;
        for (Iterator<WeakReference<Carrier>> all = CARRIERS.iterator(); all.hasNext(); ) {
            Carrier carrier = all.next().get();
            Thread.State state = carrier == null ? Thread.State.TERMINATED : carrier.thread.getState();
            if (state == Thread.State.TERMINATED) {
                all.remove();
            } else if (state == Thread.State.BLOCKED && !carrier.isInWait) {
                blocked = blocked == null ? new ArrayList<Carrier>() : blocked;
                blocked.add(carrier);
            }
        }
        return blocked;
    }

    private static boolean isBlockedOn(Thread thread, Object monitor) {
        try {
            return isAnswering && Management.isBlockedOn(thread, monitor);
        } catch (RuntimeException | LinkageError forbiddenOrAbsent) {
            isAnswering = false;
            return false;
        }
    }

    /** Apart, because a JVM can lack the module. */
    private static final class Management {
        static boolean isBlockedOn(Thread thread, Object monitor) {
            ThreadInfo info = ManagementFactory.getThreadMXBean().getThreadInfo(thread.getId());
            LockInfo lock = info == null ? null : info.getLockInfo();
            return lock != null && lock.getIdentityHashCode() == System.identityHashCode(monitor);
        }
    }
}
