package dev.sluice.plugin.acid;

import io.trino.operator.RetryPolicy;

final class TestTaskFailureRecovery extends BaseSluiceFailureRecoveryTest {
    TestTaskFailureRecovery() {
        super(RetryPolicy.TASK);
    }
}
