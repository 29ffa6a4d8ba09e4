package threadchart.runtime;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** The facade of a {@link Lock}. */
final class WatchedLock implements Lock {
    private final int site;
    private final Lock real;
    private final Locks locks;
    private final boolean isShared;

    private WatchedLock(int site, Lock real, Locks locks) {
        this.site = site;
        this.real = real;
        this.locks = locks;
        this.isShared = real instanceof ReentrantReadWriteLock.ReadLock
                || locks.isStamped() && real.getClass().getName().endsWith("ReadLockView");
    }

    static Lock of(Carrier carrier, int site, Lock real) {
        Locks locks = real instanceof ReentrantLock ? Locks.ofWhole(real) : Locks.ofHalf(real);
        if (locks == null) {
            carrier.blind(site, "its lock is not the JDK's, or is half of one that unseen code took apart");
            return real;
        }
        return new WatchedLock(site, real, locks);
    }

    @Override
    public void lock() {
        Locks.Attempt attempt = locks.new Attempt(site, isShared);
        boolean isTaken = false;
        try {
            real.lock();
            isTaken = true;
        } finally {
            attempt.end(outcome(isTaken));
        }
    }

    @Override
    public void lockInterruptibly() throws InterruptedException {
        Locks.Attempt attempt = locks.new Attempt(site, isShared);
        boolean isTaken = false;
        try {
            real.lockInterruptibly();
            isTaken = true;
        } finally {
            attempt.end(outcome(isTaken));
        }
    }

    @Override
    public boolean tryLock() {
        Locks.Attempt attempt = locks.new Attempt(site, isShared);
        boolean isTaken = false;
        try {
            return isTaken = real.tryLock();
        } finally {
            attempt.end(outcome(isTaken));
        }
    }

    @Override
    public boolean tryLock(long time, TimeUnit unit) throws InterruptedException {
        Locks.Attempt attempt = locks.new Attempt(site, isShared);
        boolean isTaken = false;
        try {
            return isTaken = real.tryLock(time, unit);
        } finally {
            attempt.end(outcome(isTaken));
        }
    }

    @Override
    public void unlock() {
        try {
            if (locks.isStamped() || holdCount() != 0 && locks.leave(Carrier.current(), isShared)) {
                locks.noteParked();
            }
        } catch (VirtualMachineError outOfStackOrMemory) {
            Hub.lapses++;
        }
        real.unlock();
    }

    @Override
    public Condition newCondition() {
        return WatchedCondition.note(site, real.newCondition(), locks);
    }

    private Locks.Outcome outcome(boolean isTaken) {
        if (!isTaken) {
            return Locks.Outcome.FAILED;
        }
        if (locks.isStamped()) {
            return Locks.Outcome.STAMPED;
        }
        return holdCount() == 1 ? Locks.Outcome.TAKEN_AFRESH : Locks.Outcome.TAKEN;
    }

    /** Negative where the lock does not say. */
    private int holdCount() {
        if (real instanceof ReentrantLock) {
            return ((ReentrantLock) real).getHoldCount();
        }
        if (real instanceof ReentrantReadWriteLock.WriteLock) {
            return ((ReentrantReadWriteLock.WriteLock) real).getHoldCount();
        }
        return -1;
    }
}
