package dev.sluice.plugin.write.merge;

import com.google.inject.Binder;
import com.google.inject.Module;
import com.google.inject.multibindings.OptionalBinder;
import dev.sluice.plugin.config.Services;
import dev.sluice.plugin.write.FileWriters;
import io.trino.spi.connector.ConnectorNodePartitioningProvider;

public final class MergeModule implements Module {
    @Override
    public void configure(Binder binder) {
        Services.bind(binder, RowChanges.class, FileWriters.class, MergeSinks.class, WriterBuckets.class);
        OptionalBinder.newOptionalBinder(binder, ConnectorNodePartitioningProvider.class)
                .setBinding()
                .to(WriterBuckets.class);
    }
}
