package dev.sluice.plugin.acid;

import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.commons.support.HierarchyTraversalMode;
import org.junit.platform.commons.support.ReflectionSupport;

/**
 * Starts all of a class's tests with its first, for tests that mostly wait. JUnit's own switch for that holds for the whole
 * module, where it would also overlap every other class that extends one of Trino's.
 */
final class OverlappingTests implements InvocationInterceptor {
    private final Map<Method, Future<?>> started = new HashMap<>();

    @Override
    public void interceptTestMethod(
            InvocationInterceptor.Invocation<Void> invocation,
            ReflectiveInvocationContext<Method> call,
            ExtensionContext context)
            throws Throwable {
        invocation.skip();
        try {
            startAll(context).get(call.getExecutable()).get();
        } catch (ExecutionException e) {
            throw e.getCause();
        }
    }

    private synchronized Map<Method, Future<?>> startAll(ExtensionContext context) {
        if (started.isEmpty()) {
            for (Method test : AnnotationSupport.findAnnotatedMethods(
                    context.getRequiredTestClass(), Test.class, HierarchyTraversalMode.TOP_DOWN)) {
                FutureTask<Object> task =
                        new FutureTask<>(() -> ReflectionSupport.invokeMethod(test, context.getRequiredTestInstance()));
                Thread.ofPlatform().daemon().name(test.getName()).start(task);
                started.put(test, task);
            }
        }
        return started;
    }
}
