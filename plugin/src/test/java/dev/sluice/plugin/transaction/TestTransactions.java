package dev.sluice.plugin.transaction;

import static io.trino.spi.StandardErrorCode.TRANSACTION_ALREADY_ABORTED;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.plugin.testing.Lake;
import io.opentelemetry.api.trace.Span;
import io.trino.Session;
import io.trino.metadata.Metadata;
import io.trino.metadata.QualifiedObjectName;
import io.trino.metadata.TableHandle;
import io.trino.spi.connector.Constraint;
import io.trino.spi.connector.DynamicFilter;
import io.trino.testing.QueryRunner;
import io.trino.testing.TransactionBuilder;
import org.junit.jupiter.api.Test;

final class TestTransactions {
    private static final Lake LAKE = Lake.create();
    private static final QueryRunner TRINO = LAKE.trino();
    private static final Metadata METADATA = TRINO.getPlannerContext().getMetadata();

    @Test
    void everyStatementSeesTheVersionThatTheFirstSaw() {
        LAKE.run("CREATE TABLE pinned AS SELECT 1 id");
        TransactionBuilder.transaction(TRINO.getTransactionManager(), METADATA, TRINO.getAccessControl())
                .execute(LAKE.session(), (Session session) -> {
                    assertThat(TRINO.execute(session, "SELECT max(id) FROM pinned")
                                    .getOnlyValue())
                            .isEqualTo(1);
                    LAKE.run("INSERT INTO pinned VALUES 2");
                    // The same aggregation, whose plan ended with the first statement.
                    assertThat(TRINO.execute(session, "SELECT max(id) FROM pinned")
                                    .getOnlyValue())
                            .isEqualTo(1);
                    assertThat(TRINO.execute(session, "SELECT id FROM pinned").getOnlyValue())
                            .isEqualTo(1);
                });
        assertThat(LAKE.value("SELECT max(id) FROM pinned")).isEqualTo(2);
    }

    /** It would stay open for ever, and hold back every vacuum of the table. */
    @Test
    void aLateCallDoesNotOpenAnEndedTransaction() {
        LAKE.run("CREATE TABLE late AS SELECT 1 id");
        QualifiedObjectName name = new QualifiedObjectName(LAKE.catalog(), "s", "late");
        TableHandle table = TRINO.inTransaction(
                LAKE.session(),
                session -> METADATA.getTableHandle(session, name).orElseThrow());
        assertTrinoExceptionThrownBy(() -> TRINO.inTransaction(
                        LAKE.session(),
                        session -> TRINO.getSplitManager()
                                .getSplits(
                                        session,
                                        Span.getInvalid(),
                                        table,
                                        DynamicFilter.EMPTY,
                                        Constraint.alwaysTrue())))
                .hasErrorCode(TRANSACTION_ALREADY_ABORTED);
    }
}
