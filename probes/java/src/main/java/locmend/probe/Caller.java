package locmend.probe;

import java.util.Arrays;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The stack of a browser command. */
final class Caller {
    private static final int MAX_FRAMES = 12;
    private static final Pattern FRAMEWORK = Pattern.compile("(java|jdk|sun|com\\.sun|locmend\\.probe|org\\.openqa"
            + "|com\\.codeborne|com\\.microsoft\\.playwright|org\\.junit|org\\.testng|io\\.cucumber"
            + "|org\\.apache\\.maven|(worker\\.)?org\\.gradle)\\.");

    private final StackTraceElement[] frames = new Throwable().getStackTrace();

    private Stream<StackTraceElement> ownFrames() {
        return Arrays.stream(frames)
                .filter(frame -> frame.getLineNumber() > 0 && !FRAMEWORK.matcher(frame.getClassName()).lookingAt());
    }

    /** The suite's outermost frame, or null. */
    StackTraceElement entry() {
        return ownFrames().reduce((inner, outer) -> outer).orElse(null);
    }

    boolean isCalledBy(String endOfClassName) {
        return Arrays.stream(frames).anyMatch(frame -> frame.getClassName().endsWith(endOfClassName));
    }

    /** The suite's own frames, innermost first, as a JSON array. */
    String toJson() {
        return ownFrames()
                .limit(MAX_FRAMES)
                .map(frame -> Capture.quote(frame.getClassName() + "." + frame.getMethodName() + "("
                        + frame.getFileName() + ":" + frame.getLineNumber() + ")"))
                .collect(Collectors.joining(",", "[", "]"));
    }
}
