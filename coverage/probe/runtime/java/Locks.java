package threadchart.runtime;

import java.lang.ref.WeakReference;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.concurrent.locks.StampedLock;

/** The sections of an explicit lock. The halves of a read-write lock share one of these. */
final class Locks extends Sections {
    private static final WeakTable<Locks> ALL = new WeakTable<>();

    private final WeakReference<Object> whole;
    private final Queue<Attempt> attempts = new ConcurrentLinkedQueue<>();

    private Locks(Object whole) {
        super(Creations.siteOf(whole));
        this.whole = new WeakReference<>(whole);
    }

    static Locks ofWhole(Object whole) {
        Locks locks = ALL.get(whole);
        return locks != null ? locks : ALL.keepFirst(whole, new Locks(whole));
    }

    /** Null unless the call that gave the half was seen. */
    static Locks ofHalf(Object half) {
        return ALL.get(half);
    }

    static void noteHalves(Object whole) {
        if (whole instanceof ReentrantReadWriteLock && ALL.get(whole) == null) {
            ReentrantReadWriteLock lock = (ReentrantReadWriteLock) whole;
            share(whole, lock.readLock(), lock.writeLock());
        } else if (whole instanceof StampedLock) {
            StampedLock lock = (StampedLock) whole;
            Locks locks = ofWhole(whole);
            ALL.keepFirst(lock.asReadLock(), locks);
            ALL.keepFirst(lock.asWriteLock(), locks);
        }
    }

    /** The whole comes last, since it shows that the work is done. */
    private static void share(Object whole, Object read, Object write) {
        Locks locks = ALL.keepFirst(read, new Locks(whole));
        ALL.keepFirst(write, locks);
        ALL.keepFirst(whole, locks);
    }

    boolean isStamped() {
        return whole.get() instanceof StampedLock;
    }

    /** Whether the thread is in line for the lock; null if that cannot be told. */
    Boolean hasQueued(Thread thread) {
        Object lock = whole.get();
        if (lock instanceof ReentrantLock) {
            return ((ReentrantLock) lock).hasQueuedThread(thread);
        }
        if (lock instanceof ReentrantReadWriteLock) {
            return ((ReentrantReadWriteLock) lock).hasQueuedThread(thread);
        }
        return null;
    }

    private boolean isFree(boolean isShared) {
        Object lock = whole.get();
        if (lock instanceof ReentrantLock) {
            return !((ReentrantLock) lock).isLocked() && !((ReentrantLock) lock).hasQueuedThreads();
        }
        if (lock instanceof ReentrantReadWriteLock) {
            ReentrantReadWriteLock both = (ReentrantReadWriteLock) lock;
            return !both.isWriteLocked() && !both.hasQueuedThreads()
                    && (isShared || both.getReadLockCount() == 0);
        }
        StampedLock stamped = (StampedLock) lock;
        return stamped != null && !stamped.isWriteLocked() && (isShared || !stamped.isReadLocked());
    }

    /** The holder is about to give the lock up. Whoever is parked in an attempt had to wait. */
    void noteParked() {
        if (Contention.isWanted) {
            for (Attempt attempt : attempts) {
                Thread.State state = attempt.carrier.thread.getState();
                if (state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING) {
                    attempt.hasWaited = true;
                }
            }
        }
    }

    /** One call that tries to get the lock. */
    final class Attempt {
        final Carrier carrier = Carrier.current();
        private final int site;
        private final boolean isShared;
        private final Hold lastBefore;
        private final boolean wasFree;
        private volatile boolean hasWaited;

        Attempt(int site, boolean isShared) {
            this.site = site;
            this.isShared = isShared;
            if (Steering.IS_ON) {
                Steering.beforeLock(carrier, site, Locks.this);
            }
            carrier.test().reach(site);
            lastBefore = last();
            wasFree = Contention.isWanted && isFree(isShared);
            if (Contention.isWanted) {
                attempts.add(this);
            }
        }

        /** Nothing may be thrown from here, or the program would never release the lock. */
        void end(Outcome outcome) {
            try {
                attempts.remove(this);
                if (outcome != Outcome.FAILED) {
                    record(outcome);
                }
            } catch (VirtualMachineError outOfStackOrMemory) {
                Hub.lapses++;
            }
        }

        private void record(Outcome outcome) {
            boolean isUndisturbed = last() == lastBefore;
            if (outcome == Outcome.TAKEN_AFRESH) {
                forget(carrier, isShared);
            }
            if (outcome == Outcome.STAMPED) {
                open(carrier, site, isShared);
            } else if (!enter(carrier, site, isShared)) {
                return;
            }
            if (hasWaited || wasFree && isUndisturbed) {
                carrier.test().lock(site, hasWaited);
            }
        }
    }

    enum Outcome {
        FAILED,
        /** The thread may have held it already. */
        TAKEN,
        TAKEN_AFRESH,
        /** No thread owns such a section, and none is re-entered. */
        STAMPED,
    }
}
