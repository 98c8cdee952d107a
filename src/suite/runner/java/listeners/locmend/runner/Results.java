package locmend.runner;

import java.io.*;
import java.net.URISyntaxException;
import java.nio.file.*;
import java.util.*;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.support.descriptor.*;
import org.junit.platform.launcher.*;

/** Writes each JUnit Platform result beside this jar, under its method or its line, which a display name would hide. */
public class Results implements TestExecutionListener {
  private final List<String> lines = new ArrayList<>();
  /** Tests that passed, failed or were disabled, and so were not stopped by a hook. */
  private final Set<TestIdentifier> settled = new HashSet<>();
  private TestPlan plan;

  @Override
  public synchronized void testPlanExecutionStarted(TestPlan started) {
    plan = started;
    lines.clear();
    settled.clear();
  }

  @Override
  public synchronized void executionSkipped(TestIdentifier skipped, String reason) {
    for (TestIdentifier test : leaves(skipped)) {
      settled.add(test);
      record(test, "skipped", null);
    }
  }

  @Override
  public synchronized void executionFinished(TestIdentifier finished, TestExecutionResult result) {
    Throwable error = result.getThrowable().orElse(null);
    switch (result.getStatus().name()) {
      case "SUCCESSFUL":
        if (finished.isTest()) {
          settled.add(finished);
          record(finished, "passed", null);
        }
        break;
      case "FAILED":
        List<TestIdentifier> stopped = leaves(finished);
        stopped.removeAll(settled);
        for (TestIdentifier test : stopped.isEmpty() ? leaves(finished) : stopped) {
          settled.add(test);
          record(test, "failed", error);
        }
        break;
      default:
        // TestNG aborts an attempt that it will retry.
        boolean isAttempt = finished.isTest() && finished.getUniqueId().contains("[engine:testng]");
        for (TestIdentifier test : leaves(finished)) {
          record(test, isAttempt ? "aborted" : "skipped", isAttempt ? error : null);
        }
    }
  }

  /** Nothing is written earlier: a JVM that dies between two rows of a test has not passed it. */
  @Override
  public synchronized void testPlanExecutionFinished(TestPlan finished) {
    try {
      Path jar = Paths.get(Results.class.getProtectionDomain().getCodeSource().getLocation().toURI());
      Files.write(Files.createTempFile(jar.getParent(), "platform", ".jsonl"), lines);
    } catch (IOException | URISyntaxException cause) {
      System.err.println("locmend cannot write its results: " + cause);
    }
  }

  private List<TestIdentifier> leaves(TestIdentifier top) {
    List<TestIdentifier> all = new ArrayList<>(plan.getDescendants(top));
    all.add(top);
    all.removeIf(it -> !plan.getChildren(it).isEmpty());
    return all;
  }

  private void record(TestIdentifier test, String status, Throwable error) {
    String place = scenario(test.getSource().orElse(null));
    // The outermost method, since a dynamic test may name any source.
    for (TestIdentifier it = test; it != null; it = plan.getParent(it).orElse(null)) {
      if (it.getSource().orElse(null) instanceof MethodSource) {
        MethodSource source = (MethodSource) it.getSource().get();
        place = "\"class\":" + quote(source.getClassName()) + ",\"method\":" + quote(source.getMethodName());
      }
    }
    StringWriter stack = new StringWriter();
    if (error != null) {
      error.printStackTrace(new PrintWriter(stack));
    }
    if (place != null) {
      lines.add("{" + place + ",\"status\":" + quote(status) + ",\"error\":" + quote(stack.toString()) + "}");
    }
  }

  private static String scenario(TestSource source) {
    if (source instanceof FileSource && ((FileSource) source).getPosition().isPresent()) {
      FileSource file = (FileSource) source;
      return "\"feature\":" + quote(file.getFile().getPath()) + ",\"line\":" + file.getPosition().get().getLine();
    }
    return null;
  }

  private static String quote(String text) {
    StringBuilder quoted = new StringBuilder("\"");
    text.codePoints().forEach(point -> {
      if (point < ' ' || point == '"' || point == '\\') {
        quoted.append(String.format("\\u%04x", point));
      } else {
        quoted.appendCodePoint(Character.getType(point) == Character.SURROGATE ? '?' : point);
      }
    });
    return quoted.append('"').toString();
  }
}
