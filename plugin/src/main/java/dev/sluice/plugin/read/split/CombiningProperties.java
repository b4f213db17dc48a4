package dev.sluice.plugin.read.split;

import static io.trino.spi.StandardErrorCode.INVALID_SESSION_PROPERTY;

import com.google.inject.Inject;
import io.trino.plugin.base.session.SessionPropertiesProvider;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.session.PropertyMetadata;
import java.util.List;

public final class CombiningProperties implements SessionPropertiesProvider {
    private static final String MAX_FILES_PER_SPLIT = "max_files_per_split";
    private static final String MIN_SPLITS_PER_WORKER = "min_splits_per_worker";

    private final CombiningConfig config;

    @Inject
    CombiningProperties(CombiningConfig config) {
        this.config = config;
    }

    @Override
    public List<PropertyMetadata<?>> getSessionProperties() {
        return List.of(
                count(
                        MAX_FILES_PER_SPLIT,
                        "How many tiny files one split may read; 1 combines none",
                        config.getMaxFilesPerSplit(),
                        CombiningConfig.MOST_FILES_PER_SPLIT),
                count(
                        MIN_SPLITS_PER_WORKER,
                        "Tiny files are combined only so far as leaves each worker this many splits",
                        config.getMinSplitsPerWorker(),
                        Integer.MAX_VALUE));
    }

    private static PropertyMetadata<Integer> count(String name, String description, int byDefault, int max) {
        return PropertyMetadata.integerProperty(
                name,
                description,
                byDefault,
                value -> {
                    if (value < 1 || value > max) {
                        throw new TrinoException(
                                INVALID_SESSION_PROPERTY,
                                "%s must be between 1 and %s: %s".formatted(name, max, value));
                    }
                },
                false);
    }

    static int maxFilesPerSplit(ConnectorSession session) {
        return session.getProperty(MAX_FILES_PER_SPLIT, Integer.class);
    }

    static int minSplitsPerWorker(ConnectorSession session) {
        return session.getProperty(MIN_SPLITS_PER_WORKER, Integer.class);
    }
}
