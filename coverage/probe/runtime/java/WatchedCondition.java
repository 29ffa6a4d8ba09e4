package threadchart.runtime;

import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;

/** The facade of a {@link Condition}. A signal woke the waiters that it put in line for the lock. */
final class WatchedCondition implements Condition {
    private static final WeakTable<State> ALL = new WeakTable<>();

    private final int site;
    private final Condition real;
    private final State state;

    private static final class State {
        final int made;
        final Locks locks;
        final List<Waiter> waiters = new ArrayList<>();

        State(int made, Locks locks) {
            this.made = made;
            this.locks = locks;
        }
    }

    private WatchedCondition(int site, Condition real, State state) {
        this.site = site;
        this.real = real;
        this.state = state;
    }

    static Condition note(int site, Condition fresh, Locks locks) {
        ALL.put(fresh, new State(site, locks));
        return fresh;
    }

    static Condition of(Carrier carrier, int site, Condition real) {
        State state = ALL.get(real);
        if (state == null) {
            carrier.blind(site, "unseen code made its condition");
            return real;
        }
        return new WatchedCondition(site, real, state);
    }

    @Override
    public void await() throws InterruptedException {
        Waiter waiter = suspend();
        boolean isWoken = false;
        try {
            real.await();
            isWoken = true;
        } finally {
            resume(waiter, isWoken);
        }
    }

    @Override
    public void awaitUninterruptibly() {
        Waiter waiter = suspend();
        boolean isWoken = false;
        try {
            real.awaitUninterruptibly();
            isWoken = true;
        } finally {
            resume(waiter, isWoken);
        }
    }

    @Override
    public long awaitNanos(long nanos) throws InterruptedException {
        Waiter waiter = suspend();
        long left = 0;
        try {
            return left = real.awaitNanos(nanos);
        } finally {
            resume(waiter, left > 0);
        }
    }

    @Override
    public boolean await(long time, TimeUnit unit) throws InterruptedException {
        Waiter waiter = suspend();
        boolean isWoken = false;
        try {
            return isWoken = real.await(time, unit);
        } finally {
            resume(waiter, isWoken);
        }
    }

    @Override
    public boolean awaitUntil(Date deadline) throws InterruptedException {
        Waiter waiter = suspend();
        boolean isWoken = false;
        try {
            return isWoken = real.awaitUntil(deadline);
        } finally {
            resume(waiter, isWoken);
        }
    }

    @Override
    public void signal() {
        Mark mark = Carrier.current().reach(site);
        Waiter[] asleep = asleep();
        real.signal();
        for (Waiter waiter : asleep) {
            // One that got in line by giving up just now will not report that it was woken.
            if (Boolean.TRUE.equals(state.locks.hasQueued(waiter.thread))) {
                waiter.wokenBy = mark;
            }
        }
    }

    @Override
    public void signalAll() {
        Mark mark = Carrier.current().reach(site);
        Waiter[] asleep = asleep();
        real.signalAll();
        for (Waiter waiter : asleep) {
            waiter.wokenBy = mark;
        }
    }

    private Waiter[] asleep() {
        List<Waiter> asleep = new ArrayList<>();
        synchronized (state) {
            for (Waiter waiter : state.waiters) {
                Boolean isAwake = state.locks.hasQueued(waiter.thread);
                if (isAwake == null) {
                    Carrier.current().blind(site, "the program keeps only half of its read-write lock");
                } else if (!isAwake && waiter.wokenBy == null) {
                    asleep.add(waiter);
                }
            }
        }
        return asleep.toArray(new Waiter[0]);
    }

    /** Null if the thread is not known to hold the lock. */
    private Waiter suspend() {
        Carrier carrier = Carrier.current();
        carrier.test().reach(site);
        if (!state.locks.isHeldBy(carrier)) {
            carrier.blind(site, "unseen code took its lock");
            return null;
        }
        Waiter waiter = new Waiter(site, 0);
        synchronized (state) {
            state.waiters.add(waiter);
        }
        state.locks.noteParked();
        return waiter;
    }

    private void resume(Waiter waiter, boolean isWoken) {
        if (waiter != null) {
            Carrier carrier = Carrier.current();
            synchronized (state) {
                state.waiters.remove(waiter);
            }
            state.locks.resume(carrier);
            carrier.took(Kind.SIGNAL, isWoken ? waiter.wokenBy : null, site, state.made);
        }
    }
}
