package threadchart.runtime;

import java.util.ArrayList;
import java.util.List;

/** The tests that are running. */
final class Tests {
    /** The only running test, {@link Test#NONE} if none runs, or null if several do. */
    static volatile Test sole = Test.NONE;

    private static final List<Test> RUNNING = new ArrayList<>();
    /** Kept so that each round of a repeated test does not log everything again. */
    private static Test lastEnded = Test.NONE;

    private Tests() {}

    /** Gives null for a test that another one calls, which is part of its caller. */
    static synchronized Test begin(Carrier carrier, int number) {
        if (carrier.isInTest) {
            return null;
        }
        Test test = find(number);
        if (test.runners++ == 0) {
            RUNNING.add(test);
            announce();
        }
        carrier.isInTest = true;
        carrier.test = test;
        return test;
    }

    static synchronized void end(Carrier carrier, Object begun) {
        if (begun instanceof Test) {
            Test test = (Test) begun;
            carrier.isInTest = false;
            carrier.test = Test.NONE;
            if (--test.runners == 0) {
                RUNNING.remove(test);
                lastEnded = test;
                announce();
            }
        }
    }

    private static Test find(int number) {
        for (Test test : RUNNING) {
            if (test.number == number) {
                return test;
            }
        }
        return lastEnded.number == number ? lastEnded : new Test(number);
    }

    private static void announce() {
        sole = RUNNING.isEmpty() ? Test.NONE : RUNNING.size() == 1 ? RUNNING.get(0) : null;
        Flags.lowerAll();
    }
}
