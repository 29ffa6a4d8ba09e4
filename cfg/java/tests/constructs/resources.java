class Resources {
    String read(Socket socket) {
        try (socket;
             var in = socket.open()) {
            return in.line();
        } catch (IOException e) {
            return null;
        }
    }
}
