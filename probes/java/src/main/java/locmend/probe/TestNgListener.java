package locmend.probe;

import java.util.ArrayList;
import java.util.List;
import org.testng.IInvokedMethod;
import org.testng.IInvokedMethodListener;
import org.testng.ITestNGMethod;
import org.testng.ITestResult;

/** Names the attempts of TestNG's tests, and of the Cucumber scenarios that it runs. */
public final class TestNgListener implements IInvokedMethodListener {
    @Override
    public void beforeInvocation(IInvokedMethod invoked, ITestResult result) {
        if (!isTearDown(invoked.getTestMethod())) {
            Attempt.begin();
        }
    }

    @Override
    public void afterInvocation(IInvokedMethod invoked, ITestResult result) {
        ITestNGMethod method = invoked.getTestMethod();
        boolean hasFailed = !result.isSuccess() && result.getThrowable() != null;
        String className = result.getTestClass().getRealClass().getName();
        if (invoked.isTestMethod()) {
            Attempt.end(className, method.getMethodName(), scenarioTitles(result), hasFailed);
        } else if (hasFailed && !isTearDown(method)) {
            Attempt.end(className, "", new ArrayList<>(), true);
        }
    }

    private static boolean isTearDown(ITestNGMethod method) {
        return method.isAfterMethodConfiguration()
                || method.isAfterClassConfiguration()
                || method.isAfterGroupsConfiguration()
                || method.isAfterTestConfiguration()
                || method.isAfterSuiteConfiguration();
    }

    /** Cucumber passes the scenario and then the feature, each of which prints as its name in quotes. */
    private static List<String> scenarioTitles(ITestResult result) {
        List<String> titles = new ArrayList<>();
        for (Object parameter : result.getParameters()) {
            if (parameter != null && parameter.getClass().getName().startsWith("io.cucumber.")) {
                titles.add(0, parameter.toString().replaceAll("^\"|\"$", ""));
            }
        }
        return titles;
    }
}
