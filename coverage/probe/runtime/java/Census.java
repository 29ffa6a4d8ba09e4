package threadchart.runtime;

import java.lang.management.LockInfo;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;

/** The thread of a steered JVM that tells threadchart, when asked, what the JVM says of all others. */
final class Census implements Runnable {
    private static final int DEEPEST_FRAME = 32;
    /** In characters, so that a message fits into one write of a pipe. */
    private static final int LONGEST_MESSAGE = 1200;
    private static final int LONGEST_NAME = 80;

    private final Line line;
    private final Map<Long, Thread> threads = new HashMap<>();

    private Census(Line line) {
        this.line = line;
    }

    /** In the root group, where the program's counts of its own threads do not find it. */
    static boolean start(Line line) {
        if (line == null) {
            return false;
        }
        try {
            Thread thread = new Thread(rootGroup(), new Census(line), "threadchart");
            thread.setDaemon(true);
            thread.setContextClassLoader(null);
            thread.start();
            return Line.tell("watch " + line.number + " 0");
        } catch (SecurityException forbidden) {
            return true;
        }
    }

    private static ThreadGroup rootGroup() {
        ThreadGroup group = Thread.currentThread().getThreadGroup();
        while (group.getParent() != null) {
            group = group.getParent();
        }
        return group;
    }

    @Override
    public void run() {
        try {
            while (line.answer() >= 0) {
                count();
            }
        } catch (RuntimeException | LinkageError | VirtualMachineError forbiddenOrAbsent) {
            // With no census, no deadlock is confirmed.
        }
    }

    private void count() {
        Thread[] all = new Thread[2 * rootGroup().activeCount() + 16];
        for (int i = rootGroup().enumerate(all) - 1; i >= 0; i--) {
            threads.put(all[i].getId(), all[i]);
        }
        // With stacks, this stops all threads at one moment.
        for (ThreadInfo info : ManagementFactory.getThreadMXBean().dumpAllThreads(false, false)) {
            if (info != null && info.getThreadId() != Thread.currentThread().getId()) {
                Line.tell(describe(info));
            }
        }
        threads.clear();
        Line.tell("counted 0");
    }

    private String describe(ThreadInfo info) {
        Thread thread = threads.get(info.getThreadId());
        Stand stand = Stand.of(thread);
        Sections lock = stand != null && isAt(stand.lock, info) ? stand.lock : null;
        Hold last = lock == null ? null : lock.last();
        String name = info.getThreadName().replaceAll("\\p{Cntrl}", " ");
        StringBuilder message = new StringBuilder("java ").append(who(info.getThreadId()))
                .append(' ').append(info.isInNative() ? "NATIVE" : info.getThreadState().name())
                .append(' ').append(info.getBlockedCount() + info.getWaitedCount())
                .append(' ').append(ender(info, thread, stand))
                .append(' ').append(lock == null ? 0 : stand.site)
                .append(' ').append(last == null ? 0 : last.opened.site)
                .append(' ').append(name, 0, Math.min(name.length(), LONGEST_NAME));
        StackTraceElement[] frames = info.getStackTrace();
        for (int i = 0; i < Math.min(frames.length, DEEPEST_FRAME); i++) {
            StackTraceElement frame = frames[i];
            String text = "\t" + frame.getClassName() + " " + frame.getMethodName();
            if (!frame.getClassName().startsWith("java.")) {
                text += " " + Math.max(frame.getLineNumber(), 0) + " " + frame.getFileName();
            }
            if (message.length() + text.length() > LONGEST_MESSAGE) {
                break;
            }
            message.append(text);
        }
        return message.toString();
    }

    private static boolean isAt(Sections lock, ThreadInfo info) {
        if (lock instanceof Monitor) {
            return info.getThreadState() == Thread.State.BLOCKED && is(info.getLockInfo(), ((Monitor) lock).object());
        }
        return lock != null && (calls(info, WatchedLock.class, "lock") || calls(info, WatchedStampedLock.class, ""));
    }

    /** Who alone can end its wait: 0 if that is not known, and "unlisted" for an ended or virtual thread. */
    private String ender(ThreadInfo info, Thread thread, Stand stand) {
        LockInfo lock = info.getLockInfo();
        if (lock == null || thread == null) {
            return "0";
        }
        boolean isInLock = info.getThreadState() == Thread.State.BLOCKED
                || lock.getClassName().startsWith("java.util.concurrent.locks.Reentrant");
        if (isInLock && info.getLockOwnerId() >= 0) {
            boolean isListed = ManagementFactory.getThreadMXBean().getThreadInfo(info.getLockOwnerId()) != null;
            return isListed ? Long.toString(who(info.getLockOwnerId())) : "unlisted";
        }
        if (calls(info, Thread.class, "join")) {
            for (Thread other : threads.values()) {
                if (is(lock, other)) {
                    return Long.toString(who(other.getId()));
                }
            }
        }
        Object blocker = LockSupport.getBlocker(thread);
        return Long.toString(stand != null && blocker instanceof FutureTask ? stand.awaitedTask(blocker) : 0);
    }

    private long who(long id) {
        Thread thread = threads.get(id);
        Stand stand = Stand.of(thread);
        return thread == null ? (1L << 62) + id : stand != null ? stand.who : Steering.who(thread);
    }

    private static boolean is(LockInfo lock, Object object) {
        return lock != null && object != null && lock.getIdentityHashCode() == System.identityHashCode(object);
    }

    private static boolean calls(ThreadInfo info, Class<?> type, String method) {
        for (StackTraceElement frame : info.getStackTrace()) {
            if (frame.getClassName().equals(type.getName()) && frame.getMethodName().startsWith(method)) {
                return true;
            }
        }
        return false;
    }
}
