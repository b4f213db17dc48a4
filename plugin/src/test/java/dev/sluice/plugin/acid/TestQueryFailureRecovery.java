package dev.sluice.plugin.acid;

import io.trino.operator.RetryPolicy;

final class TestQueryFailureRecovery extends BaseSluiceFailureRecoveryTest {
    TestQueryFailureRecovery() {
        super(RetryPolicy.QUERY);
    }
}
