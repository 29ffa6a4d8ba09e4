package threadchart.runtime;

import java.util.function.ToIntBiFunction;

/** The calls from a file with mutants. Each takes a number and a subject; 1 is true and 0 is false. */
enum TrialHook implements ToIntBiFunction<Integer, Object> {
    MUTANT, MODE_IS, SURVEYS, WATCHES, EXPECTS_ANY,
    REACH, STEP, TEST, TESTED, THREW,
    EXPECTS, BEGIN, END, VIOLATED, CRASHED, VERIFIER_THREW, ENTER, LEAVE;

    @Override
    public int applyAsInt(Integer number, Object subject) {
        // The most frequent by far, and the switch is too large to be inlined.
        if (this == STEP) {
            Trial.step();
            return 0;
        }
        return this == MUTANT ? Integer.parseInt(Trial.MUTANT[number]) : run(number, subject) ? 1 : 0;
    }

    private boolean run(int number, Object subject) {
        switch (this) {
            case MODE_IS: return Trial.MODE.equals(subject);
            case SURVEYS: return Trial.SURVEYS;
            case WATCHES: return Trial.SURVEYS || Trial.LIMIT > 0;
            case EXPECTS_ANY: return Trial.EXPECTS_ANY;

            case REACH: Carrier.current().test().hit(number); Trial.step(); break;
            case TEST: return beginTest(number, subject);
            case TESTED: Tests.end(Carrier.current(), Carrier.current().test); break;
            case THREW:
                String observer = subject instanceof AssertionError ? " oracle " : " error ";
                Trial.write("threw " + Trial.test() + observer + subject.getClass().getName());
                break;

            case EXPECTS: return Trial.expects(number);
            case BEGIN: Trial.begin(number); break;
            case END: Trial.nesting().checks--; break;
            case VIOLATED: return Trial.fail(number, "violated", "");
            case CRASHED: return Trial.fail(number, "crashed", subject.getClass().getName());
            case VERIFIER_THREW:
                return Trial.fail(number, isAccident(subject) ? "crashed" : "violated", subject.getClass().getName());
            case ENTER:
                Trial.Nesting nesting = Trial.nesting();
                return !nesting.isInMethod && (nesting.isInMethod = true);
            case LEAVE: Trial.nesting().isInMethod = false; break;
            default: break;
        }
        return false;
    }

    private static boolean beginTest(int number, Object instance) {
        if (!Trial.LOGS || Tests.begin(Carrier.current(), number) == null) {
            return false;
        }
        String name = instance == null ? "" : instance.getClass().getName();
        Trial.write("began " + number + " " + System.currentTimeMillis() + " " + name);
        return true;
    }

    /** Whether a verifier is unlikely to have thrown it on purpose. */
    private static boolean isAccident(Object thrown) {
        return thrown instanceof NullPointerException
                || thrown instanceof IndexOutOfBoundsException
                || thrown instanceof ClassCastException
                || thrown instanceof ArithmeticException
                || thrown instanceof VirtualMachineError;
    }
}
