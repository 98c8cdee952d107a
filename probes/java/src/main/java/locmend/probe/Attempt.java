package locmend.probe;

import java.io.File;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;

/** One run of one test, with the hooks around it. It has a folder of its own once it has used a browser. */
final class Attempt {
    private static final String PROCESS = UUID.randomUUID().toString();
    private static final AtomicInteger COUNT = new AtomicInteger();
    // Inherited, since a test with a time limit runs on a thread that its worker starts.
    private static final InheritableThreadLocal<Attempt> CURRENT = new InheritableThreadLocal<>();
    private static final Set<Attempt> RUNNING = ConcurrentHashMap.newKeySet();
    private static final Attempt NOBODY = new Attempt();
    private static volatile boolean hasListener;

    final String name = System.currentTimeMillis() + "-" + String.format("%06d-", COUNT.incrementAndGet()) + PROCESS;
    private final File folder = new File(Capture.FOLDER, name);
    private final long owner = Thread.currentThread().getId();
    private volatile boolean isUsed;
    private volatile boolean isOver;
    private volatile String description;

    private Attempt() {}

    /** The attempt that a browser command from this caller belongs to. */
    static Attempt of(Caller caller) {
        if (!hasListener) {
            followJUnit4(caller);
        }
        Attempt attempt = CURRENT.get();
        // A pool's thread inherited the test that started it, and may since work for any.
        if (attempt == null || (attempt.isOver && !attempt.isOwnThread())) {
            Attempt[] running = RUNNING.toArray(new Attempt[0]);
            attempt = running.length == 1 ? running[0] : NOBODY;
        }
        if (!attempt.isUsed) {
            attempt.isUsed = attempt.folder.mkdir() || attempt.folder.isDirectory();
            attempt.save();
        }
        return attempt;
    }

    /** JUnit 4 loads no listener by itself, so its tests are read off the stack. */
    private static void followJUnit4(Caller caller) {
        StackTraceElement test = caller.calledBy("statements.InvokeMethod");
        if (test != null) {
            String description = describe(test.getClassName(), test.getMethodName(), "", false);
            if (CURRENT.get() == null || !description.equals(CURRENT.get().description)) {
                open().finish(description);
            }
        } else if (caller.isInSetUp()) {
            open();
        } else if (caller.calledBy("io.cucumber.junit.Cucumber") != null) {
            Capture.note("Cucumber's scenarios are not captured under JUnit 4; they are on the JUnit Platform and TestNG");
        }
    }

    /** A listener saw a test or a set-up start. What a class's set-up does belongs to the test after it. */
    static void begin() {
        hasListener = true;
        open();
    }

    private static Attempt open() {
        Attempt attempt = CURRENT.get();
        if (attempt == null || attempt.isOver || !attempt.isOwnThread()) {
            attempt = new Attempt();
            RUNNING.add(attempt);
            CURRENT.set(attempt);
        }
        return attempt;
    }

    /** `method` is empty for a failed set-up; `titles` name a test that is no method, outermost first. */
    static void end(String className, String method, List<String> titles, boolean hasFailed) {
        Attempt attempt = CURRENT.get();
        if (attempt != null && !attempt.isOver) {
            String quoted = titles.stream().map(Capture::quote).collect(Collectors.joining(","));
            attempt.finish(describe(className, method, quoted, hasFailed));
        }
    }

    private static String describe(String className, String method, String titles, boolean hasFailed) {
        return "{\"class\":" + Capture.quote(className) + ",\"method\":" + Capture.quote(method) + ",\"titles\":["
                + titles + "],\"failed\":" + hasFailed + "}";
    }

    private boolean isOwnThread() {
        return owner == Thread.currentThread().getId();
    }

    private void finish(String text) {
        description = text;
        isOver = true;
        RUNNING.remove(this);
        save();
    }

    private void save() {
        if (isUsed && description != null) {
            write("test.json", description);
        }
    }

    void keepScreenshot(byte[] png) {
        Capture.write(new File(folder, "screenshot.png"), png, false);
    }

    void write(String file, String line) {
        Capture.append(new File(folder, file), line);
    }
}
