package locmend.probe;

import java.util.concurrent.ArrayBlockingQueue;

/**
 * Takes the place of the queue in which Playwright's messages wait for its driver. It is filled on the test's own
 * thread, which is the one moment at which a message's test is known. The driver's shim reads the label.
 */
public final class PlaywrightQueue extends ArrayBlockingQueue<Object> {
    private static final long serialVersionUID = 1;

    public PlaywrightQueue(int capacity) {
        super(capacity);
    }

    @Override
    public void put(Object message) throws InterruptedException {
        super.put(message instanceof String ? labelled((String) message) : message);
    }

    private static String labelled(String message) {
        if (!message.startsWith("{\"")) {
            return message;
        }
        Caller caller = new Caller();
        String frames = message.contains("\"selector\":") ? caller.toJson() : "[]";
        return "{\"locmend\":{\"attempt\":" + Capture.quote(Attempt.of(caller).name) + ",\"caller\":" + frames + "},"
                + message.substring(1);
    }
}
