enum Mode implements Step {
    SAFE(1),
    NOMINAL(2) {
        void enter() { }
    };
    Mode(int level) { }
}
