package threadchart.runtime;

import java.util.function.Function;

/** What the stub of each instrumented file finds by reflection. Only JDK types cross over. */
public final class Hub implements Function<String, Object> {
    /** Gives each hook by its name. Null if there is nowhere to write a log. */
    public static final Hub HOOKS = LogFile.INSTANCE == null ? null : new Hub();

    /**
     * Changes whenever an operation went unrecorded. What was known of the last section of a lock,
     * or of the last write of a field, is then no longer trusted.
     */
    static volatile int lapses;

    private Hub() {}

    @Override
    public Object apply(String name) {
        if (name.equals("OLD_NEWS")) {
            return OldNews.QUESTION;
        }
        for (AccessHook hook : AccessHook.values()) {
            if (hook.name().equals(name)) {
                return hook;
            }
        }
        return Hook.valueOf(name);
    }

    static boolean isOfJdk(Object object) {
        return object.getClass().getName().startsWith("java.");
    }
}
