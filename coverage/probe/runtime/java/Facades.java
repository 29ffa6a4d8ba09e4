package threadchart.runtime;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Phaser;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.StampedLock;

/**
 * A facade stands in for the receiver of one call. It makes the same call on the real object and
 * records what came of it. The program never holds one.
 */
final class Facades {
    /** The types that a stub can ask for, in the order of its numbers. */
    private enum Family { LOCK, STAMPED_LOCK, CONDITION, LATCH, SEMAPHORE, BARRIER, PHASER }

    private static final Family[] FAMILIES = Family.values();

    private Facades() {}

    static boolean isOfLocks(int family) {
        return FAMILIES[family] == Family.LOCK || FAMILIES[family] == Family.STAMPED_LOCK;
    }

    static Object of(Carrier carrier, int site, int family, Object real) {
        if (real == null) {
            return null;
        }
        switch (FAMILIES[family]) {
            case LOCK: return WatchedLock.of(carrier, site, (Lock) real);
            case STAMPED_LOCK: return new WatchedStampedLock(site, (StampedLock) real);
            case CONDITION: return WatchedCondition.of(carrier, site, (Condition) real);
            case LATCH: return WatchedLatch.of(carrier, site, (CountDownLatch) real);
            case SEMAPHORE: return new WatchedSemaphore(site, (Semaphore) real);
            case BARRIER: return new WatchedBarrier(site, (CyclicBarrier) real);
            default: return new WatchedPhaser(site, (Phaser) real);
        }
    }
}
