package dev.sluice.plugin.execute;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.inject.Inject;
import io.trino.spi.function.FunctionProvider;
import io.trino.spi.function.table.ConnectorTableFunctionHandle;
import java.util.Map;
import java.util.Set;

/** The table functions' sources by handle. */
public final class FunctionSources implements FunctionProvider {
    private final Map<Class<?>, FunctionSource> sources;

    @Inject
    FunctionSources(Set<FunctionSource> sources) {
        this.sources = Maps.uniqueIndex(sources, FunctionSource::handleType);
    }

    @Override
    public FunctionSource getTableFunctionProcessorProvider(ConnectorTableFunctionHandle function) {
        return requireNonNull(sources.get(function.getClass()), "unknown table function");
    }
}
