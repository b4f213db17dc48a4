package dev.sluice.plugin.acid;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.log.segment.LogFile;
import dev.sluice.plugin.SluiceConnectorFactory;
import dev.sluice.plugin.testing.ObjectStore;
import io.trino.operator.RetryPolicy;
import io.trino.spi.Plugin;
import io.trino.spi.connector.Connector;
import io.trino.spi.connector.ConnectorContext;
import io.trino.spi.connector.ConnectorFactory;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

final class TestTaskFailureRecovery extends BaseSluiceFailureRecoveryTest {
    TestTaskFailureRecovery() {
        super(RetryPolicy.TASK);
    }
}
