package locmend.probe;

import java.util.LinkedList;
import java.util.Optional;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;

/** Names the attempts of everything on the JUnit Platform, Cucumber's scenarios too. */
public final class PlatformListener implements TestExecutionListener {
    private volatile TestPlan plan;

    @Override
    public void testPlanExecutionStarted(TestPlan started) {
        plan = started;
    }

    @Override
    public void executionStarted(TestIdentifier test) {
        if (!isTestNg(test)) {
            Attempt.begin();
        }
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        boolean hasFailed = result.getStatus() == TestExecutionResult.Status.FAILED;
        if (isTestNg(test) || !(test.isTest() || hasFailed)) {
            return;
        }
        LinkedList<String> titles = new LinkedList<>();
        for (Optional<TestIdentifier> at = Optional.of(test); at.isPresent(); at = plan.getParent(at.get())) {
            titles.addFirst(at.get().getDisplayName());
        }
        TestSource source = test.getSource().orElse(null);
        if (source instanceof MethodSource) {
            MethodSource method = (MethodSource) source;
            Attempt.end(method.getClassName(), method.getMethodName(), titles, hasFailed);
        } else {
            String className = source instanceof ClassSource ? ((ClassSource) source).getClassName() : "";
            Attempt.end(className, "", titles, hasFailed);
        }
    }

    /** TestNG's own listener sees its hooks too. */
    private static boolean isTestNg(TestIdentifier test) {
        return test.getUniqueId().contains("[engine:testng]");
    }
}
