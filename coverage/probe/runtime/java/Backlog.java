package threadchart.runtime;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ForkJoinTask;

/** The submissions of one task object that have not begun. The object's own method picks them up. */
final class Backlog {
    private static final WeakTable<Backlog> ALL = new WeakTable<>();

    /** One for each site and pool. */
    private final List<Spawn> spawns = new ArrayList<>(1);
    private long count;

    /** Gives the spawn that stands for this one. */
    static Spawn add(Carrier carrier, Object task, Spawn spawn) {
        Backlog backlog = ALL.get(task);
        Spawn kept = (backlog != null ? backlog : ALL.keepFirst(task, new Backlog())).add(carrier, spawn);
        if (task instanceof ForkJoinTask) {
            Handle.of(task).add(kept);
        }
        return kept;
    }

    private synchronized Spawn add(Carrier carrier, Spawn spawn) {
        count++;
        for (Spawn known : spawns) {
            if (known.site == spawn.site && known.pool == spawn.pool) {
                return known;
            }
        }
        spawns.add(spawn);
        for (int i = 0; i < spawns.size() && spawns.size() > 1; i++) {
            carrier.blind(spawns.get(i).site, "its task was waiting to run for another submission too");
        }
        return spawn;
    }

    /** A method that can be the entry of a thread or a task has been entered on this object. */
    static Run begin(Carrier carrier, int function, Object task) {
        if (carrier.arriving != null) {
            carrier.arrive(function);
            return null;
        }
        Backlog backlog = ALL.get(task);
        return backlog == null ? null : backlog.begin(carrier, function, task instanceof ForkJoinTask);
    }

    private synchronized Run begin(Carrier carrier, int function, boolean canBeHelped) {
        if (count == 0 || !canBeHelped && isPlainCall(carrier)) {
            return null;
        }
        Spawn[] served = spawns.toArray(new Spawn[0]);
        Run run = new Run(carrier, served);
        boolean repeats = false;
        for (Spawn spawn : served) {
            spawn.function = function;
            repeats |= spawn.repeats;
        }
        count -= repeats ? 0 : 1;
        // Which of several this is does not matter once all have begun.
        for (int i = 0; i < served.length && (served.length == 1 || count == 0); i++) {
            served[i].entered(carrier, function);
        }
        if (count == 0) {
            spawns.clear();
        }
        return run;
    }

    /** A worker begins a task only between tasks, and is not who submitted its first. */
    private boolean isPlainCall(Carrier carrier) {
        return carrier.run != null || spawns.get(0).parent == carrier.strand && !carrier.hasRunTasks;
    }
}
