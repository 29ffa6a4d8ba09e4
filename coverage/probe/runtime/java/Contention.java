package threadchart.runtime;

import java.lang.management.LockInfo;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.List;

/**
 * One thread's searches for those that wait for its monitors. No probe can stand before the entry of
 * a synchronized method, so the holder looks as it leaves.
 */
final class Contention {
    private static final int EAGER_SEARCHES = 64;
    private static final int REST_FOR_EACH_NANO = 50;
    private static final long LONGEST_REST_NANOS = 5_000_000;

    static volatile boolean isWanted;
    /** False once the JVM has refused to say what a thread is blocked on. */
    static volatile boolean isAnswering = true;

    private int searches;
    private long restsUntil;

    /** A search takes time for each thread, so a busy thread rests between two. */
    boolean isDue() {
        return searches < EAGER_SEARCHES || System.nanoTime() - restsUntil >= 0;
    }

    /** The caller holds the monitor. Null stands for none. */
    List<Listing> blockedOn(Object monitor, List<Listing> known) {
        long start = System.nanoTime();
        List<Listing> blocked = Listing.blocked();
        for (int i = blocked == null ? -1 : blocked.size() - 1; i >= 0; i--) {
            Listing listing = blocked.get(i);
            if (!(known != null && known.contains(listing) || isBlockedOn(listing.get(), monitor))) {
                blocked.remove(i);
            }
        }
        long end = System.nanoTime();
        restsUntil = end + Math.min(REST_FOR_EACH_NANO * (end - start), LONGEST_REST_NANOS);
        searches = Math.min(searches + 1, EAGER_SEARCHES);
        return blocked;
    }

    private static boolean isBlockedOn(Thread thread, Object monitor) {
        try {
            return isAnswering && thread != null && Management.isBlockedOn(thread, monitor);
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
