package threadchart.runtime;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.security.AccessController;
import java.security.PrivilegedAction;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;

/** The log of this process. A line is with the operating system once it is written. */
final class LogFile {
    private static final String FOLDER_VARIABLE = "THREADCHART_JAVA_LOGS";
    /** Mapping takes longer to set up than a short log takes to write. */
    private static final int UNMAPPED_BYTES = 32 << 10;
    private static final int WINDOW_BYTES = 256 << 10;
    private static final AtomicIntegerFieldUpdater<LogFile> BUSY =
            AtomicIntegerFieldUpdater.newUpdater(LogFile.class, "busy");

    static final LogFile INSTANCE = AccessController.doPrivileged(new Opening());

    private final File path;
    /** Unlike a channel, it stays open when a thread is interrupted. */
    private final RandomAccessFile file;
    /** A monitor would show a waiting thread to the program as blocked. */
    private volatile int busy;
    private long length;
    private long nextMapping = UNMAPPED_BYTES;
    private ByteBuffer window = ByteBuffer.allocate(0);

    private LogFile(File path) throws IOException {
        this.path = path;
        this.file = new RandomAccessFile(path, "rw");
    }

    void write(String line) {
        byte[] bytes = (line + "\n").getBytes(StandardCharsets.ISO_8859_1);
        while (!BUSY.compareAndSet(this, 0, 1)) {
            Thread.yield();
        }
        try {
            append(bytes);
        } catch (IOException diskIsFull) {
            // The program goes on, and covers less than it did.
        } finally {
            busy = 0;
        }
    }

    private void append(byte[] bytes) throws IOException {
        if (window.remaining() < bytes.length) {
            window = length < nextMapping ? ByteBuffer.allocate(0) : map();
        }
        long start = length;
        length += bytes.length;
        if (window.remaining() >= bytes.length) {
            window.put(bytes);
        } else {
            file.seek(start);
            file.write(bytes);
        }
    }

    private ByteBuffer map() {
        try (RandomAccessFile own = new RandomAccessFile(path, "rw")) {
            return own.getChannel().map(FileChannel.MapMode.READ_WRITE, length, WINDOW_BYTES);
        } catch (IOException | RuntimeException interruptedOrForbidden) {
            nextMapping = length + UNMAPPED_BYTES;
            return ByteBuffer.allocate(0);
        }
    }

    private static final class Opening implements PrivilegedAction<LogFile> {
        @Override
        public LogFile run() {
            try {
                String folder = System.getenv(FOLDER_VARIABLE);
                if (folder == null) {
                    return null;
                }
                for (long id = System.nanoTime(); ; id++) {
                    File path = new File(folder, "java-" + Long.toHexString(id) + ".log");
                    if (path.createNewFile()) {
                        return new LogFile(path);
                    }
                }
            } catch (IOException | SecurityException unwritable) {
                return null;
            }
        }
    }
}
