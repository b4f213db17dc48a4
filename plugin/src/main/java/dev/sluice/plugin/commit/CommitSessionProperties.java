package dev.sluice.plugin.commit;

import static io.trino.spi.StandardErrorCode.INVALID_SESSION_PROPERTY;

import dev.sluice.log.action.SetTransaction;
import dev.sluice.plugin.config.PropertyKinds;
import io.trino.plugin.base.session.SessionPropertiesProvider;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.session.PropertyMetadata;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;

/** What a session says about its commits. */
public final class CommitSessionProperties implements SessionPropertiesProvider {
    private static final String APP_ID = "txn_app_id";
    private static final String VERSION = "txn_version";
    private static final String COMMENT = "commit_comment";
    private static final String EXISTING_PARTITIONS = "insert_existing_partitions_behavior";

    private enum ExistingPartitions {
        APPEND,
        OVERWRITE
    }

    @Override
    public List<PropertyMetadata<?>> getSessionProperties() {
        return List.of(
                PropertyMetadata.stringProperty(
                        APP_ID, "The application whose batch the next INSERT, UPDATE, DELETE or MERGE is", null, false),
                PropertyMetadata.longProperty(
                        VERSION,
                        "The number of that batch; one that the table has already recorded is skipped",
                        null,
                        false),
                PropertyMetadata.stringProperty(
                        COMMENT, "Text kept with each commit, shown as user_metadata in the history", null, false),
                PropertyKinds.choice(
                        EXISTING_PARTITIONS,
                        "Whether an INSERT adds to the partitions that it writes, or replaces them",
                        ExistingPartitions.class,
                        ExistingPartitions.APPEND));
    }

    public static boolean overwrites(ConnectorSession session) {
        return session.getProperty(EXISTING_PARTITIONS, ExistingPartitions.class) == ExistingPartitions.OVERWRITE;
    }

    /** A commit is made or skipped as a whole, so it can be only one batch. */
    public static void checkSameBatch(ConnectorSession first, ConnectorSession later) {
        Function<SetTransaction, List<?>> name = batch -> List.of(batch.appId(), batch.version());
        if (!batch(first).map(name).equals(batch(later).map(name))) {
            throw new TrinoException(
                    INVALID_SESSION_PROPERTY,
                    "%s and %s cannot change between the writes of a transaction, which are one batch"
                            .formatted(APP_ID, VERSION));
        }
    }

    static Optional<String> comment(ConnectorSession session) {
        return Optional.ofNullable(session.getProperty(COMMENT, String.class));
    }

    static Optional<SetTransaction> batch(ConnectorSession session) {
        String appId = session.getProperty(APP_ID, String.class);
        Long version = session.getProperty(VERSION, Long.class);
        if (appId == null && version == null) {
            return Optional.empty();
        }
        if (appId == null || version == null) {
            throw new TrinoException(
                    INVALID_SESSION_PROPERTY,
                    "%s and %s must be set together, and %s is not set"
                            .formatted(APP_ID, VERSION, appId == null ? APP_ID : VERSION));
        }
        if (appId.isEmpty()) {
            throw new TrinoException(INVALID_SESSION_PROPERTY, APP_ID + " cannot be empty");
        }
        return Optional.of(new SetTransaction(appId, version, OptionalLong.of(System.currentTimeMillis())));
    }
}
