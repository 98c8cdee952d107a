package shop.support;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.Objects;
import org.testng.ITestContext;
import org.testng.ITestListener;
import org.testng.ITestNGMethod;
import org.testng.ITestResult;

/**
 * Writes the run's results in the format of Jarvis's report.json.
 *
 * <p>It is registered in META-INF/services, because {@code -Dtest=} bypasses a suite file.
 */
public final class JsonReporter implements ITestListener {
    private static final Path REPORT = Path.of("test-output", "report.json");
    private static final Gson GSON = new GsonBuilder().setPrettyPrinting().disableHtmlEscaping().create();

    private final JsonArray entries = new JsonArray();

    @Override
    public void onTestSuccess(ITestResult result) {
        entries.add(entry(result, "PASSED"));
    }

    @Override
    public void onTestFailure(ITestResult result) {
        entries.add(entry(result, "FAILED"));
    }

    @Override
    public void onTestSkipped(ITestResult result) {
        entries.add(entry(result, "SKIPPED"));
    }

    @Override
    public void onFinish(ITestContext context) {
        try {
            Files.createDirectories(REPORT.getParent());
            Files.writeString(REPORT, GSON.toJson(entries));
        } catch (IOException cause) {
            throw new UncheckedIOException("Cannot write " + REPORT, cause);
        }
    }

    private static JsonObject entry(ITestResult result, String status) {
        ITestNGMethod method = result.getMethod();
        Class<?> testClass = method.getRealClass();
        String packageName = testClass.getPackageName();
        Throwable failure = result.getThrowable();

        JsonObject entry = new JsonObject();
        entry.addProperty("testName", method.getMethodName());
        entry.addProperty("className", testClass.getName());
        entry.addProperty("status", status);
        entry.addProperty("failureMessage", failure == null ? "" : Objects.toString(failure.getMessage(), ""));
        entry.addProperty("failureLocation", failure == null ? "" : firstOwnFrame(failure));
        entry.addProperty("durationMs", result.getEndMillis() - result.getStartMillis());
        entry.addProperty("retryCount", Math.max(0, method.getCurrentInvocationCount() - 1));
        entry.addProperty("screenshotPath", "");
        entry.add("groups", GSON.toJsonTree(method.getGroups()));
        entry.addProperty("country", "");
        entry.addProperty("automatedBy", "");
        entry.addProperty("feature", packageName.substring(packageName.lastIndexOf('.') + 1));
        entry.addProperty("description", Objects.toString(method.getDescription(), ""));
        entry.addProperty("timestamp", Instant.ofEpochMilli(result.getEndMillis()).toString());
        return entry;
    }

    private static String firstOwnFrame(Throwable failure) {
        StackTraceElement[] frames = failure.getStackTrace();
        return Arrays.stream(frames)
                .filter(frame -> frame.getClassName().startsWith("shop."))
                .findFirst()
                .or(() -> Arrays.stream(frames).findFirst())
                .map(frame -> frame.getFileName() + ":" + frame.getLineNumber())
                .orElse("");
    }
}
