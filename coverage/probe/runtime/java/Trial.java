package threadchart.runtime;

import java.util.Arrays;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.function.ToIntBiFunction;

/** A run for `mutate`: what the environment asks of it, and what it logs. */
public final class Trial implements Function<String, ToIntBiFunction<Integer, Object>> {
    /** Gives each {@link TrialHook} by its name. */
    public static final Trial HOOKS = new Trial();

    static final String MODE = setting("ASSERTIONS");
    /** Its site and its number. */
    static final String[] MUTANT = (setting("MUTANT").isEmpty() ? "0:0" : setting("MUTANT")).split(":");
    static final boolean LOGS = LogFile.INSTANCE != null;
    static final boolean SURVEYS = LOGS && !setting("SURVEY").isEmpty();
    static final long LIMIT = Long.parseLong("0" + setting("STEPS"));
    /** Each is `TEST:ASSERTION`; outside a test there is also `0:ASSERTION@CALLER`. */
    static final Set<String> EXPECTED = new HashSet<>(Arrays.asList(setting("EXPECTED").split(",")));
    static final boolean EXPECTS_ANY = !setting("EXPECTED").isEmpty();

    private static final int STATUS_AT_LIMIT = 124;
    private static final int CALLER_FRAMES = 3;
    private static final Set<String> REPORTED = ConcurrentHashMap.newKeySet();
    private static final Map<Integer, LongAdder> COUNTS = new ConcurrentHashMap<>();
    private static final ThreadLocal<Nesting> NESTING = new ThreadLocal<>();

    /** Threads may lose each other's steps, which only puts the limit off. */
    private static long steps;

    static {
        try {
            if (SURVEYS) {
                Runtime.getRuntime().addShutdownHook(new Totals());
            }
        } catch (IllegalStateException | SecurityException tooLateOrForbidden) {
            // The steps are still known within a factor of two.
        }
    }

    private Trial() {}

    @Override
    public ToIntBiFunction<Integer, Object> apply(String name) {
        return TrialHook.valueOf(name);
    }

    static void step() {
        long now = ++steps;
        if (LIMIT > 0 && now > LIMIT) {
            Nesting nesting = nesting();
            // A loop that is outside a check may well spend most of its time in many short ones.
            boolean isEndless = nesting.checks > 0 && now - nesting.began > LIMIT / 4;
            write("limit " + test() + " " + (isEndless ? nesting.outermost : 0));
            Runtime.getRuntime().halt(STATUS_AT_LIMIT);
        }
        if (SURVEYS && (now & now - 1) == 0) {
            write("steps 0 " + now);
        }
    }

    static void begin(int check) {
        if (SURVEYS) {
            if (!COUNTS.containsKey(check)) {
                COUNTS.putIfAbsent(check, new LongAdder());
            }
            COUNTS.get(check).increment();
        }
        Nesting nesting = nesting();
        if (nesting.checks++ == 0) {
            nesting.outermost = check;
            nesting.began = steps;
        }
    }

    /** Whether this thread's test wants the check to fail, as `assertThrows` may. */
    static boolean expects(int check) {
        return EXPECTS_ANY && EXPECTED.contains(test() + ":" + check);
    }

    /** Logs `violated` or `crashed`, once for each test. Says whether the program is to throw. */
    static boolean fail(int check, String keyword, String detail) {
        // A plain `main` holds many tests, which only the lines of their calls tell apart.
        String caller = test() == 0 && (SURVEYS || expects(check)) ? caller() : "";
        if (expects(check) && (caller.isEmpty() || EXPECTED.contains("0:" + check + "@" + caller))) {
            return true;
        }
        String line = keyword + " " + test() + " " + check + " ";
        if ((MODE.equals("log") || MODE.equals("abort")) && !REPORTED.contains(line + caller)) {
            write(line + (caller.isEmpty() ? detail : (detail + " called at lines " + caller).trim()));
            REPORTED.add(line + caller);
        }
        return MODE.isEmpty() || MODE.equals("abort");
    }

    /** The lines of this thread's outermost calls, as far as they stay in one class: `7/12`. */
    private static String caller() {
        StackTraceElement[] stack = new Throwable().getStackTrace();
        StringBuilder lines = new StringBuilder();
        for (int at = stack.length - 1; at >= Math.max(0, stack.length - CALLER_FRAMES); at--) {
            if (!stack[at].getClassName().equals(stack[stack.length - 1].getClassName())) {
                break;
            }
            lines.append(lines.length() == 0 ? "" : "/").append(stack[at].getLineNumber());
        }
        return lines.toString();
    }

    static int test() {
        return LOGS ? Carrier.current().test().number : 0;
    }

    static Nesting nesting() {
        Nesting own = NESTING.get();
        if (own == null) {
            NESTING.set(own = new Nesting());
        }
        return own;
    }

    static void write(String line) {
        if (LOGS) {
            LogFile.INSTANCE.write(line);
        }
    }

    private static String setting(String name) {
        String value = System.getenv("THREADCHART_" + name);
        return value == null ? "" : value;
    }

    /** The checks and the verified methods that a thread is in. */
    static final class Nesting {
        int checks;
        int outermost;
        long began;
        boolean isInMethod;
    }

    private static final class Totals extends Thread {
        @Override
        public void run() {
            write("steps 0 " + steps);
            for (Map.Entry<Integer, LongAdder> count : COUNTS.entrySet()) {
                write("checks 0 " + count.getKey() + " " + count.getValue().sum());
            }
        }
    }
}
