class Conditions {
    void shortCircuit(boolean a, boolean b) {
        if (a && !(b || ready())) go();
    }
    boolean asValue(boolean a, Object o) {
        boolean both = a || o instanceof Job;
        return !both;
    }
    Object choose(boolean a, boolean b) {
        if (a ? b : ready()) go();
        return a ? left : null;
    }
    void check(int n) {
        assert n > 0 : describe(n);
    }
}
