class Switches {
    void colons(int code) {
        switch (code) {
            case 1:
            case -2:
                int shared = first();
            default:
                shared = second();
                break;
            case LIMIT:
                third();
        }
    }
    void arrows(Mode mode) {
        switch (mode) {
            case SAFE, Mode.IDLE -> rest();
            case OFF -> { }
        }
    }
    int value(String name) {
        return switch (name) {
            case "one" -> 1;
            case "two" -> { log(); yield (2); }
            default -> throw new Error();
        };
    }
}
