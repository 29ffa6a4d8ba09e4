package threadchart.runtime;

import java.util.Set;
import java.util.Timer;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;

/** An executor: how its tasks count as threads, and which of them have ended. */
final class Pool {
    private static final WeakTable<Pool> ALL = new WeakTable<>();

    static final Pool OF_SEPARATE_TASKS = new Pool(Threading.EACH_TASK, true);
    static final Pool UNKNOWN = new Pool(Threading.EACH_WORKER, false);

    enum Threading {
        EACH_TASK,
        /** Its tasks are one thread, even if the worker is replaced. */
        ONE,
        /** It may have a single thread, so only tasks on different workers count as different. */
        EACH_WORKER,
    }

    final Threading threading;
    /** It runs none of the program's code that is shown the tasks. */
    final boolean isDiscreet;
    final Set<Integer> endedFunctions = ConcurrentHashMap.newKeySet();
    private Object lane;

    private Pool(Threading threading, boolean isDiscreet) {
        this.threading = threading;
        this.isDiscreet = isDiscreet;
    }

    static Pool of(Object executor) {
        Pool pool = executor == null ? UNKNOWN : ALL.get(executor);
        return pool != null ? pool : ALL.keepFirst(executor, new Pool(threading(executor), isDiscreet(executor)));
    }

    /** What is submitted to the front goes to this pool. */
    void serve(Object front) {
        ALL.put(front, this);
    }

    /** The one thread of its tasks is that of the first worker to ask. */
    synchronized Object lane(Object strandOfWorker) {
        if (lane == null) {
            lane = strandOfWorker;
        }
        return lane;
    }

    private static Threading threading(Object executor) {
        String name = executor.getClass().getName();
        if (executor instanceof ThreadPoolExecutor) {
            ThreadPoolExecutor pool = (ThreadPoolExecutor) executor;
            boolean isScheduled = pool instanceof ScheduledThreadPoolExecutor;
            int size = isScheduled ? pool.getCorePoolSize() : pool.getMaximumPoolSize();
            return size <= 1 ? Threading.ONE : Threading.EACH_TASK;
        }
        // The second and third are what `newSingleThreadExecutor` gives, by the JDK's version.
        if (executor instanceof Timer || name.endsWith("$FinalizableDelegatedExecutorService")
                || name.endsWith("$AutoShutdownDelegatedExecutorService")) {
            return Threading.ONE;
        }
        boolean isSeparate = executor instanceof ForkJoinPool || name.endsWith("ThreadPerTaskExecutor");
        return isSeparate ? Threading.EACH_TASK : Threading.EACH_WORKER;
    }

    private static boolean isDiscreet(Object executor) {
        if (executor.getClass() != ThreadPoolExecutor.class) {
            return Hub.isOfJdk(executor);
        }
        ThreadPoolExecutor pool = (ThreadPoolExecutor) executor;
        Object queue = pool.getQueue();
        return Hub.isOfJdk(pool.getRejectedExecutionHandler()) && !(queue instanceof PriorityBlockingQueue)
                && (Hub.isOfJdk(queue) || queue instanceof Enveloping);
    }
}
