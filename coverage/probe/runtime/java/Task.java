package threadchart.runtime;

import java.util.concurrent.Callable;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Carries a spawn to the thread that runs a lambda, which cannot tell by itself what it belongs to. */
@SuppressWarnings("unchecked")
class Task {
    final Object body;
    /** Null for the body of a thread or a {@code FutureTask}, whose start is seen apart. */
    private final Spawn spawn;
    /** The number of the body's function; 0 if that has a probe of its own. */
    private final int function;
    /** The {@code FutureTask} whose body it is. */
    Handle future;

    private Task(Object body, Spawn spawn, int function) {
        this.body = body;
        this.spawn = spawn;
        this.function = function;
    }

    /** Of the same functional interface as the body; null if that is none of those of a task. */
    static Object around(Object body, Spawn spawn, int function) {
        Class<?>[] types = body.getClass().getInterfaces();
        Class<?> type = types.length == 1 ? types[0] : null;
        if (type == Runnable.class || type == Callable.class || type == Supplier.class) {
            return new Nullary(body, spawn, function);
        }
        return null;
    }

    final Run begin() {
        Carrier carrier = Carrier.current();
        Run run = null;
        Spawn starter = future == null ? spawn : future.starter(carrier);
        if (starter != null) {
            run = new Run(carrier, starter);
            carrier.arriving = starter;
        }
        if (function != 0) {
            carrier.arrive(function);
        }
        return run;
    }

    static void end(Run run) {
        Run.end(Carrier.current(), run);
    }

    @Override
    public final String toString() {
        return body.toString();
    }

    static final class Nullary extends Task implements Runnable, Callable<Object>, Supplier<Object> {
        Nullary(Object body, Spawn spawn, int function) {
            super(body, spawn, function);
        }

        @Override
        public void run() {
            Run run = begin();
            try {
                ((Runnable) body).run();
            } finally {
                end(run);
            }
        }

        @Override
        public Object call() throws Exception {
            Run run = begin();
            try {
                return ((Callable<?>) body).call();
            } finally {
                end(run);
            }
        }

        @Override
        public Object get() {
            Run run = begin();
            try {
                return ((Supplier<?>) body).get();
            } finally {
                end(run);
            }
        }
    }

    static final class Unary extends Task implements Function<Object, Object>, Consumer<Object> {
        Unary(Object body, Spawn spawn, int function) {
            super(body, spawn, function);
        }

        @Override
        public Object apply(Object value) {
            Run run = begin();
            try {
                return ((Function<Object, ?>) body).apply(value);
            } finally {
                end(run);
            }
        }

        @Override
        public void accept(Object value) {
            Run run = begin();
            try {
                ((Consumer<Object>) body).accept(value);
            } finally {
                end(run);
            }
        }
    }

    static final class Binary extends Task
            implements BiFunction<Object, Object, Object>, BiConsumer<Object, Object> {
        Binary(Object body, Spawn spawn, int function) {
            super(body, spawn, function);
        }

        @Override
        public Object apply(Object first, Object second) {
            Run run = begin();
            try {
                return ((BiFunction<Object, Object, ?>) body).apply(first, second);
            } finally {
                end(run);
            }
        }

        @Override
        public void accept(Object first, Object second) {
            Run run = begin();
            try {
                ((BiConsumer<Object, Object>) body).accept(first, second);
            } finally {
                end(run);
            }
        }
    }
}
