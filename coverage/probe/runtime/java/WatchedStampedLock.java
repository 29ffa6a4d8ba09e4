package threadchart.runtime;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.StampedLock;

/** The facade of a {@link StampedLock}. An optimistic read is no section. */
final class WatchedStampedLock extends StampedLock {
    private final int site;
    private final StampedLock real;
    private final Locks locks;

    WatchedStampedLock(int site, StampedLock real) {
        this.site = site;
        this.real = real;
        this.locks = Locks.ofWhole(real);
    }

    @Override
    public long writeLock() {
        Locks.Attempt attempt = locks.new Attempt(site, false);
        long stamp = 0;
        try {
            return stamp = real.writeLock();
        } finally {
            attempt.end(outcome(stamp != 0));
        }
    }

    @Override
    public long writeLockInterruptibly() throws InterruptedException {
        Locks.Attempt attempt = locks.new Attempt(site, false);
        long stamp = 0;
        try {
            return stamp = real.writeLockInterruptibly();
        } finally {
            attempt.end(outcome(stamp != 0));
        }
    }

    @Override
    public long tryWriteLock() {
        Locks.Attempt attempt = locks.new Attempt(site, false);
        long stamp = 0;
        try {
            return stamp = real.tryWriteLock();
        } finally {
            attempt.end(outcome(stamp != 0));
        }
    }

    @Override
    public long tryWriteLock(long time, TimeUnit unit) throws InterruptedException {
        Locks.Attempt attempt = locks.new Attempt(site, false);
        long stamp = 0;
        try {
            return stamp = real.tryWriteLock(time, unit);
        } finally {
            attempt.end(outcome(stamp != 0));
        }
    }

    @Override
    public long readLock() {
        Locks.Attempt attempt = locks.new Attempt(site, true);
        long stamp = 0;
        try {
            return stamp = real.readLock();
        } finally {
            attempt.end(outcome(stamp != 0));
        }
    }

    @Override
    public long readLockInterruptibly() throws InterruptedException {
        Locks.Attempt attempt = locks.new Attempt(site, true);
        long stamp = 0;
        try {
            return stamp = real.readLockInterruptibly();
        } finally {
            attempt.end(outcome(stamp != 0));
        }
    }

    @Override
    public long tryReadLock() {
        Locks.Attempt attempt = locks.new Attempt(site, true);
        long stamp = 0;
        try {
            return stamp = real.tryReadLock();
        } finally {
            attempt.end(outcome(stamp != 0));
        }
    }

    @Override
    public long tryReadLock(long time, TimeUnit unit) throws InterruptedException {
        Locks.Attempt attempt = locks.new Attempt(site, true);
        long stamp = 0;
        try {
            return stamp = real.tryReadLock(time, unit);
        } finally {
            attempt.end(outcome(stamp != 0));
        }
    }

    @Override
    public long tryConvertToWriteLock(long held) {
        Locks.Attempt attempt = locks.new Attempt(site, false);
        long stamp = 0;
        try {
            return stamp = real.tryConvertToWriteLock(held);
        } finally {
            attempt.end(outcome(stamp != 0 && stamp != held));
        }
    }

    @Override
    public void unlock(long stamp) {
        locks.noteParked();
        real.unlock(stamp);
    }

    @Override
    public void unlockWrite(long stamp) {
        locks.noteParked();
        real.unlockWrite(stamp);
    }

    @Override
    public void unlockRead(long stamp) {
        locks.noteParked();
        real.unlockRead(stamp);
    }

    private static Locks.Outcome outcome(boolean isTaken) {
        return isTaken ? Locks.Outcome.STAMPED : Locks.Outcome.FAILED;
    }
}
