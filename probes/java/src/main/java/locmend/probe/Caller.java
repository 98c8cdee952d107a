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

    private Stream<StackTraceElement> ownFrames(int depth) {
        return Arrays.stream(frames, 0, depth)
                .filter(frame -> frame.getLineNumber() > 0 && !FRAMEWORK.matcher(frame.getClassName()).lookingAt());
    }

    /** The suite's method that this class of a framework has called, or null. Rules and runners lie further out. */
    StackTraceElement calledBy(String endOfClassName) {
        for (int depth = 0; depth < frames.length; depth++) {
            if (frames[depth].getClassName().endsWith(endOfClassName)) {
                return ownFrames(depth).reduce((inner, outer) -> outer).orElse(null);
            }
        }
        return null;
    }

    /** Whether the nearest of JUnit 4's hook runners is the one for set-up. */
    boolean isInSetUp() {
        return Arrays.stream(frames)
                .map(StackTraceElement::getClassName)
                .filter(name -> name.endsWith("statements.RunBefores") || name.endsWith("statements.RunAfters"))
                .findFirst()
                .filter(name -> name.endsWith("Befores"))
                .isPresent();
    }

    /** The suite's own frames, innermost first, as a JSON array. */
    String toJson() {
        return ownFrames(frames.length)
                .limit(MAX_FRAMES)
                .map(frame -> Capture.quote(frame.getClassName() + "." + frame.getMethodName() + "("
                        + frame.getFileName() + ":" + frame.getLineNumber() + ")"))
                .collect(Collectors.joining(",", "[", "]"));
    }
}
