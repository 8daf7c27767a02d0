package shop;

import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs the named test classes and prints a TAP line for each test, without Maven's start-up time. */
public final class Main implements TestExecutionListener {
    private TestPlan plan;
    private boolean failed;

    public static void main(String[] classes) {
        var request = LauncherDiscoveryRequestBuilder.request()
                .configurationParameter("junit.jupiter.execution.timeout.default", "120s");
        for (String name : classes) {
            request.selectors(DiscoverySelectors.selectClass("shop." + name));
        }
        var reporter = new Main();
        LauncherFactory.create().execute(request.build(), reporter);
        System.exit(reporter.failed ? 1 : 0);
    }

    @Override
    public void testPlanExecutionStarted(TestPlan started) {
        plan = started;
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        if (result.getStatus() != TestExecutionResult.Status.SUCCESSFUL) {
            failed = true;
            System.out.println("not ok - " + name(test));
            result.getThrowable().ifPresent(Throwable::printStackTrace);
        } else if (test.isTest()) {
            System.out.println("ok - " + name(test));
        }
    }

    private String name(TestIdentifier test) {
        String own = test.getDisplayName().replaceAll("\\(.*\\)$", "");
        return plan.getParent(test).filter(parent -> parent.getParentId().isPresent())
                .map(parent -> name(parent) + " " + own).orElse(own);
    }
}
