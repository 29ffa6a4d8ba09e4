package threadchart.runtime;

import java.util.concurrent.ForkJoinWorkerThread;

/** One run of a task, for which its worker takes on the task's identity. */
final class Run {
    private final Spawn[] spawns;
    private final Run outer;
    private final Spawn arrivingBefore;
    private final Test testBefore;
    private Object strandAfter;

    /** It serves one of the given spawns, and there is more than one only if it is not known which. */
    Run(Carrier carrier, Spawn... spawns) {
        this.spawns = spawns;
        outer = carrier.run;
        arrivingBefore = carrier.arriving;
        testBefore = carrier.test;
        strandAfter = carrier.strand;
        carrier.run = this;
        carrier.arriving = null;
        carrier.test = spawns.length == 1 ? spawns[0].test : Test.NONE;
        if (spawns.length == 1) {
            takeStrand(carrier, spawns[0]);
        }
        if (Steering.IS_ON) {
            Stand.of(carrier);
        }
    }

    Spawn soleSpawn() {
        return spawns.length == 1 ? spawns[0] : null;
    }

    private void takeStrand(Carrier carrier, Spawn spawn) {
        // A full pool and a finished stage leave the work to the caller, which stays one thread.
        if (spawn.parent == carrier.strand && !(carrier.thread instanceof ForkJoinWorkerThread)) {
            return;
        }
        carrier.hasRunTasks = true;
        if (spawn.pool.threading == Pool.Threading.ONE && outer == null) {
            carrier.strand = strandAfter = spawn.pool.lane(carrier.strand);
        } else if (spawn.pool.threading == Pool.Threading.EACH_TASK) {
            Object strand = spawn.repeats ? spawn.strand : new Object();
            carrier.strand = strand;
        }
    }

    static void end(Carrier carrier, Object begun) {
        if (begun instanceof Run) {
            Run run = (Run) begun;
            carrier.run = run.outer;
            carrier.arriving = run.arrivingBefore;
            carrier.test = run.testBefore;
            carrier.strand = run.strandAfter;
            if (Steering.IS_ON) {
                Stand.of(carrier);
            }
            for (Spawn spawn : run.spawns) {
                spawn.hasEnded = true;
                if (spawn.function != 0) {
                    spawn.pool.endedFunctions.add(spawn.function);
                }
            }
        }
    }
}
