package threadchart.runtime;

import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** The facade of any {@link Future} for {@code get}, and of a {@link FutureTask} for {@code run}. */
final class WatchedFuture extends FutureTask<Object> {
    private static final Callable<Object> NEVER_CALLED = new Task.Nullary(null, null, 0);

    private final int site;
    private final Future<?> real;

    private WatchedFuture(int site, Future<?> real) {
        super(NEVER_CALLED);
        this.site = site;
        this.real = real;
    }

    static Object of(int site, Object real) {
        return real == null ? null : new WatchedFuture(site, (Future<?>) real);
    }

    @Override
    public Object get() throws InterruptedException, ExecutionException {
        Carrier.current().test().reach(site);
        try {
            return joined(real.get());
        } catch (ExecutionException failure) {
            throw joined(failure);
        }
    }

    @Override
    public Object get(long time, TimeUnit unit)
            throws InterruptedException, ExecutionException, TimeoutException {
        Carrier.current().test().reach(site);
        try {
            return joined(real.get(time, unit));
        } catch (ExecutionException failure) {
            throw joined(failure);
        }
    }

    @Override
    public void run() {
        Mark mark = Carrier.current().reach(site);
        Handle handle = Handle.of(real);
        handle.beginCompleting();
        boolean wasOpen = !real.isDone();
        try {
            ((Runnable) real).run();
        } finally {
            // Of several runs at once only one does the work, and the task does not say which.
            handle.endCompleting(wasOpen && real.isDone() && !handle.wasContested ? mark : null);
        }
    }

    private <T> T joined(T outcome) {
        Handle.joined(Carrier.current(), site, real);
        return outcome;
    }
}
