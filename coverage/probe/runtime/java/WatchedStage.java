package threadchart.runtime;

import java.util.concurrent.*;
import java.util.function.*;

/** The facade of a {@link CompletableFuture}. Its types are raw, since it only passes values on. */
@SuppressWarnings({"rawtypes", "unchecked"})
final class WatchedStage extends CompletableFuture {
    private final int site;
    /** The number of the lambda that is written in the call, or 0. */
    private final int function;
    private final CompletableFuture real;

    private WatchedStage(int site, int function, CompletableFuture real) {
        this.site = site;
        this.function = function;
        this.real = real;
    }

    /** The facade must be of every type that the real object is of. */
    static Object of(Carrier carrier, int site, int function, Object real) {
        if (real != null && real.getClass() == CompletableFuture.class) {
            return new WatchedStage(site, function, (CompletableFuture) real);
        }
        if (real instanceof CompletionStage) {
            carrier.blind(site, "its future is of a subclass");
        }
        return real;
    }

    public Object join() {
        Carrier.current().test().reach(site);
        try {
            return real.join();
        } finally {
            Handle.joined(Carrier.current(), site, real);
        }
    }

    public boolean complete(Object value) {
        Handle handle = Handle.of(real);
        Mark mark = beginCompleting(handle);
        boolean isFirst = false;
        try {
            return isFirst = real.complete(value);
        } finally {
            handle.endCompleting(isFirst ? mark : null);
        }
    }

    public boolean completeExceptionally(Throwable failure) {
        Handle handle = Handle.of(real);
        Mark mark = beginCompleting(handle);
        boolean isFirst = false;
        try {
            return isFirst = real.completeExceptionally(failure);
        } finally {
            handle.endCompleting(isFirst ? mark : null);
        }
    }

    public CompletableFuture thenApply(Function body) {
        Spawn spawn = spawn(Pool.OF_SEPARATE_TASKS);
        return next(real.thenApply(unary(body, spawn)), spawn);
    }

    public CompletableFuture thenApplyAsync(Function body) {
        Spawn spawn = spawn(Pool.OF_SEPARATE_TASKS);
        return next(real.thenApplyAsync(unary(body, spawn)), spawn);
    }

    public CompletableFuture thenApplyAsync(Function body, Executor executor) {
        Spawn spawn = spawn(Pool.of(executor));
        return next(real.thenApplyAsync(unary(body, spawn), executor), spawn);
    }

    public CompletableFuture thenAccept(Consumer body) {
        Spawn spawn = spawn(Pool.OF_SEPARATE_TASKS);
        return next(real.thenAccept(unary(body, spawn)), spawn);
    }

    public CompletableFuture thenAcceptAsync(Consumer body) {
        Spawn spawn = spawn(Pool.OF_SEPARATE_TASKS);
        return next(real.thenAcceptAsync(unary(body, spawn)), spawn);
    }

    public CompletableFuture thenAcceptAsync(Consumer body, Executor executor) {
        Spawn spawn = spawn(Pool.of(executor));
        return next(real.thenAcceptAsync(unary(body, spawn), executor), spawn);
    }

    public CompletableFuture thenRun(Runnable body) {
        Spawn spawn = spawn(Pool.OF_SEPARATE_TASKS);
        return next(real.thenRun(nullary(body, spawn)), spawn);
    }

    public CompletableFuture thenRunAsync(Runnable body) {
        Spawn spawn = spawn(Pool.OF_SEPARATE_TASKS);
        return next(real.thenRunAsync(nullary(body, spawn)), spawn);
    }

    public CompletableFuture thenRunAsync(Runnable body, Executor executor) {
        Spawn spawn = spawn(Pool.of(executor));
        return next(real.thenRunAsync(nullary(body, spawn), executor), spawn);
    }

    public CompletableFuture thenCompose(Function body) {
        Spawn spawn = spawn(Pool.OF_SEPARATE_TASKS);
        return next(real.thenCompose(unary(body, spawn)), spawn);
    }

    public CompletableFuture thenComposeAsync(Function body) {
        Spawn spawn = spawn(Pool.OF_SEPARATE_TASKS);
        return next(real.thenComposeAsync(unary(body, spawn)), spawn);
    }

    public CompletableFuture thenComposeAsync(Function body, Executor executor) {
        Spawn spawn = spawn(Pool.of(executor));
        return next(real.thenComposeAsync(unary(body, spawn), executor), spawn);
    }

    public CompletableFuture handle(BiFunction body) {
        Spawn spawn = spawn(Pool.OF_SEPARATE_TASKS);
        return next(real.handle(binary(body, spawn)), spawn);
    }

    public CompletableFuture handleAsync(BiFunction body) {
        Spawn spawn = spawn(Pool.OF_SEPARATE_TASKS);
        return next(real.handleAsync(binary(body, spawn)), spawn);
    }

    public CompletableFuture handleAsync(BiFunction body, Executor executor) {
        Spawn spawn = spawn(Pool.of(executor));
        return next(real.handleAsync(binary(body, spawn), executor), spawn);
    }

    public CompletableFuture whenComplete(BiConsumer body) {
        Spawn spawn = spawn(Pool.OF_SEPARATE_TASKS);
        return next(real.whenComplete(binary(body, spawn)), spawn);
    }

    public CompletableFuture whenCompleteAsync(BiConsumer body) {
        Spawn spawn = spawn(Pool.OF_SEPARATE_TASKS);
        return next(real.whenCompleteAsync(binary(body, spawn)), spawn);
    }

    public CompletableFuture whenCompleteAsync(BiConsumer body, Executor executor) {
        Spawn spawn = spawn(Pool.of(executor));
        return next(real.whenCompleteAsync(binary(body, spawn), executor), spawn);
    }

    public CompletableFuture exceptionally(Function body) {
        Spawn spawn = spawn(Pool.OF_SEPARATE_TASKS);
        return next(real.exceptionally(unary(body, spawn)), spawn);
    }

    public CompletableFuture thenCombine(CompletionStage other, BiFunction body) {
        Spawn spawn = spawn(Pool.OF_SEPARATE_TASKS);
        return next(real.thenCombine(other, binary(body, spawn)), spawn, other);
    }

    public CompletableFuture thenCombineAsync(CompletionStage other, BiFunction body) {
        Spawn spawn = spawn(Pool.OF_SEPARATE_TASKS);
        return next(real.thenCombineAsync(other, binary(body, spawn)), spawn, other);
    }

    public CompletableFuture thenCombineAsync(CompletionStage other, BiFunction body, Executor executor) {
        Spawn spawn = spawn(Pool.of(executor));
        return next(real.thenCombineAsync(other, binary(body, spawn), executor), spawn, other);
    }

    public CompletableFuture thenAcceptBoth(CompletionStage other, BiConsumer body) {
        Spawn spawn = spawn(Pool.OF_SEPARATE_TASKS);
        return next(real.thenAcceptBoth(other, binary(body, spawn)), spawn, other);
    }

    public CompletableFuture runAfterBoth(CompletionStage other, Runnable body) {
        Spawn spawn = spawn(Pool.OF_SEPARATE_TASKS);
        return next(real.runAfterBoth(other, nullary(body, spawn)), spawn, other);
    }

    private Mark beginCompleting(Handle handle) {
        Mark mark = Carrier.current().reach(site);
        handle.beginCompleting();
        return mark;
    }

    private Spawn spawn(Pool pool) {
        Spawn spawn = new Spawn(Carrier.current(), site);
        spawn.pool = pool;
        return spawn;
    }

    private Task.Nullary nullary(Object body, Spawn spawn) {
        return body == null ? null : new Task.Nullary(body, spawn, function);
    }

    private Task.Unary unary(Object body, Spawn spawn) {
        return body == null ? null : new Task.Unary(body, spawn, function);
    }

    private Task.Binary binary(Object body, Spawn spawn) {
        return body == null ? null : new Task.Binary(body, spawn, function);
    }

    private CompletableFuture next(CompletableFuture stage, Spawn spawn, Object... others) {
        Launch launch = new Launch(site);
        launch.follow(real);
        launch.follow(others);
        launch.attachTo(stage);
        Handle.of(stage).add(spawn);
        return stage;
    }
}
