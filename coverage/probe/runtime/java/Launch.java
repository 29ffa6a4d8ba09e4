package threadchart.runtime;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/** One call on an executor, as the probes on its receiver, its arguments and its result see it. */
final class Launch {
    /** The low bits of a task's detail. The rest is the number of its function, or 0. */
    private static final int FLAG_BITS = 5;
    /** The program has no other reference to the task. */
    private static final int FRESH = 1;
    /** The program never asks an executor for this task back. */
    private static final int HIDDEN = 2;
    private static final int REPEATS = 4;
    /** No probe on the call's result follows. */
    private static final int LAST = 8;
    /** The call is the constructor of a {@link FutureTask}, which is submitted later. */
    private static final int EMBEDDED = 16;

    private final int site;
    private Pool pool = Pool.OF_SEPARATE_TASKS;
    private final List<Spawn> spawns = new ArrayList<>(1);
    private Task embedded;

    Launch(int site) {
        this.site = site;
    }

    static Launch peek(Carrier carrier, int site) {
        return orLost(carrier.notes.peek(site), site);
    }

    static Launch pop(Carrier carrier, int site) {
        return orLost(carrier.notes.pop(site), site);
    }

    private static Launch orLost(Object note, int site) {
        if (note != null) {
            return (Launch) note;
        }
        Launch lost = new Launch(site);
        lost.pool = Pool.UNKNOWN;
        return lost;
    }

    /** The executor is the call's receiver. */
    void via(Object executor) {
        pool = Pool.of(executor);
    }

    /** The executor is an argument after the task. */
    void onto(Object executor) {
        for (Spawn spawn : spawns) {
            spawn.pool = Pool.of(executor);
        }
    }

    /** Gives what to submit. Site 0 is the constructor of a thread. */
    static Object task(Carrier carrier, int site, int detail, Object task) {
        if (task == null) {
            return null;
        }
        if (site == 0) {
            return new Task.Nullary(task, null, detail >>> FLAG_BITS);
        }
        Launch launch = (detail & LAST) != 0 ? pop(carrier, site) : peek(carrier, site);
        if ((detail & EMBEDDED) != 0) {
            return launch.embedded = new Task.Nullary(task, null, detail >>> FLAG_BITS);
        }
        return launch.submit(carrier, detail, task);
    }

    private Object submit(Carrier carrier, int detail, Object task) {
        Spawn spawn = spawn(carrier);
        spawn.repeats = (detail & REPEATS) != 0;
        boolean isLambda = task.getClass().isSynthetic();
        boolean canWrap = (detail & FRESH) != 0 || isLambda && (detail & HIDDEN) != 0 && pool.isDiscreet;
        Object wrapped = canWrap ? Task.around(task, spawn, detail >>> FLAG_BITS) : null;
        if (wrapped != null) {
            spawns.add(spawn);
            return wrapped;
        }
        if (task.getClass() == FutureTask.class && Handle.of(task).submit(spawn)) {
            spawns.add(spawn);
        } else if (isLambda || Hub.isOfJdk(task)) {
            carrier.blind(site, "its task cannot be followed unless the program could notice");
        } else {
            spawns.add(Backlog.add(carrier, task, spawn));
        }
        return task;
    }

    /** Gives what to pass to {@code invokeAll} or {@code invokeAny}. */
    Object tasks(Carrier carrier, Object tasks) {
        if (tasks == null || !pool.isDiscreet) {
            carrier.blind(site, "its executor is not the JDK's own");
            return tasks;
        }
        List<Object> wrapped = new ArrayList<>();
        for (Object task : (Collection<?>) tasks) {
            Spawn spawn = spawn(carrier);
            spawns.add(spawn);
            wrapped.add(task instanceof Callable ? new Task.Nullary(task, spawn, 0) : task);
        }
        return wrapped;
    }

    private Spawn spawn(Carrier carrier) {
        Spawn spawn = new Spawn(carrier, site);
        spawn.pool = pool;
        return spawn;
    }

    /** The call's result is done only when these futures are. */
    void follow(Object futures) {
        for (Object future : futures instanceof Object[] ? (Object[]) futures : new Object[] {futures}) {
            spawns.addAll(Handle.spawnsOf(future));
        }
    }

    void attachTo(Object handle) {
        if (embedded != null) {
            embedded.future = Handle.of(handle);
            embedded.future.hasWatchedBody = true;
        } else if (handle instanceof ExecutorCompletionService) {
            pool.serve(handle);
        } else if (handle != null) {
            for (Spawn spawn : spawns) {
                Handle.of(handle).add(spawn);
            }
        }
    }

    /** The call has waited for its tasks, and may give a future for each. */
    void awaited(Carrier carrier, Object result) {
        Object[] futures = result instanceof List && Hub.isOfJdk(result) ? ((List<?>) result).toArray() : null;
        for (int i = 0; i < spawns.size(); i++) {
            Spawn spawn = spawns.get(i);
            if (spawn.hasEnded) {
                spawn.joined(carrier, site);
            }
            if (futures != null && i < futures.length && futures[i] instanceof Future) {
                Handle.of(futures[i]).add(spawn);
            }
        }
    }

    void terminated(Carrier carrier, boolean hasTerminated) {
        carrier.test().reach(site);
        if (hasTerminated && pool != Pool.UNKNOWN) {
            for (int function : pool.endedFunctions) {
                carrier.test().edge(Kind.JOIN, function, site, 0, 0);
            }
        }
    }
}
