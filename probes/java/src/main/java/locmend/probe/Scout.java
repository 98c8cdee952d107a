package locmend.probe;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Asks locmend about a miss, in a scouting run. It reads the page from what the attempt has recorded. */
final class Scout {
    private static final String PATH = System.getenv("LOCMEND_SCOUT_DIR");
    static final boolean IS_ON = PATH != null && !PATH.isEmpty();
    private static final Pattern WAIT = Pattern.compile("\"waitMs\":(\\d+)");
    private static final long ANSWER_MILLIS = 120_000;

    private Scout() {}

    /** How long the element may take to come, or -1 if this miss is to be left alone. */
    static long waitMillis(Attempt attempt) {
        Matcher wait = WAIT.matcher(ask(attempt, false));
        return wait.find() ? Long.parseLong(wait.group(1)) : -1;
    }

    /** The body of a lookup for the element that the judge approves, or null. */
    static String approvedLookup(Attempt attempt) {
        String answer = ask(attempt, true);
        return answer.contains("\"using\":") ? answer : null;
    }

    private static String ask(Attempt attempt, boolean hasSettled) {
        String name = UUID.randomUUID().toString();
        File question = new File(PATH, name);
        File answer = new File(PATH, name + ".answer");
        Capture.append(question, "{\"attempt\":" + Capture.quote(attempt.name) + ",\"hasSettled\":" + hasSettled + "}");
        long end = System.currentTimeMillis() + ANSWER_MILLIS;
        boolean isAsked = question.renameTo(new File(PATH, name + ".ask"));
        while (isAsked && !answer.exists() && System.currentTimeMillis() < end) {
            pause(10);
        }
        try {
            return new String(Files.readAllBytes(answer.toPath()), StandardCharsets.UTF_8);
        } catch (IOException unanswered) {
            throw new UncheckedIOException(unanswered);
        }
    }

    static void pause(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(stopped);
        }
    }
}
