package threadchart.runtime;

import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** The facade of a {@link Semaphore}. */
final class WatchedSemaphore extends Semaphore {
    private static final WeakTable<Permits> ALL = new WeakTable<>();

    private final int site;
    private final Semaphore real;
    private final Permits permits;

    WatchedSemaphore(int site, Semaphore real) {
        super(0);
        this.site = site;
        this.real = real;
        Permits known = ALL.get(real);
        this.permits = known != null ? known : ALL.keepFirst(real, new Permits(Creations.siteOf(real)));
    }

    @Override
    public void acquire() throws InterruptedException {
        begin();
        int taken = 0;
        try {
            real.acquire();
            taken = 1;
        } finally {
            end(taken);
        }
    }

    @Override
    public void acquireUninterruptibly() {
        begin();
        int taken = 0;
        try {
            real.acquireUninterruptibly();
            taken = 1;
        } finally {
            end(taken);
        }
    }

    @Override
    public boolean tryAcquire() {
        begin();
        int taken = 0;
        try {
            boolean isTaken = real.tryAcquire();
            taken = isTaken ? 1 : 0;
            return isTaken;
        } finally {
            end(taken);
        }
    }

    @Override
    public boolean tryAcquire(long time, TimeUnit unit) throws InterruptedException {
        begin();
        int taken = 0;
        try {
            boolean isTaken = real.tryAcquire(time, unit);
            taken = isTaken ? 1 : 0;
            return isTaken;
        } finally {
            end(taken);
        }
    }

    @Override
    public void acquire(int count) throws InterruptedException {
        begin();
        int taken = 0;
        try {
            real.acquire(count);
            taken = count;
        } finally {
            end(taken);
        }
    }

    @Override
    public void acquireUninterruptibly(int count) {
        begin();
        int taken = 0;
        try {
            real.acquireUninterruptibly(count);
            taken = count;
        } finally {
            end(taken);
        }
    }

    @Override
    public boolean tryAcquire(int count) {
        begin();
        int taken = 0;
        try {
            boolean isTaken = real.tryAcquire(count);
            taken = isTaken ? count : 0;
            return isTaken;
        } finally {
            end(taken);
        }
    }

    @Override
    public boolean tryAcquire(int count, long time, TimeUnit unit) throws InterruptedException {
        begin();
        int taken = 0;
        try {
            boolean isTaken = real.tryAcquire(count, time, unit);
            taken = isTaken ? count : 0;
            return isTaken;
        } finally {
            end(taken);
        }
    }

    @Override
    public int drainPermits() {
        begin();
        int taken = 0;
        try {
            return taken = real.drainPermits();
        } finally {
            end(taken);
        }
    }

    @Override
    public void release() {
        permits.give(begin(), 1);
        try {
            real.release();
        } finally {
            end(0);
        }
    }

    @Override
    public void release(int count) {
        permits.give(begin(), Math.max(0, count));
        try {
            real.release(count);
        } finally {
            end(0);
        }
    }

    private Mark begin() {
        Carrier carrier = Carrier.current();
        if (!permits.beginCall(real)) {
            carrier.blind(site, "unseen code also changes the permits of its semaphore");
        }
        return carrier.reach(site);
    }

    private void end(int taken) {
        permits.endCall(Carrier.current(), site, Math.max(0, taken));
    }
}
