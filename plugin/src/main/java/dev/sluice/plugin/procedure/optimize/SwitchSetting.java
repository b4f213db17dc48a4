package dev.sluice.plugin.procedure.optimize;

import dev.sluice.log.definition.Draft;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.plugin.ddl.TableSetting;
import io.trino.spi.session.PropertyMetadata;
import java.util.Optional;
import java.util.Set;

/** A table property that turns a Delta property on or off. */
record SwitchSetting(String name, String key, String description) implements TableSetting {
    @Override
    public PropertyMetadata<?> property() {
        return PropertyMetadata.booleanProperty(name, description, null, false);
    }

    @Override
    public Set<String> keys() {
        return Set.of(key);
    }

    @Override
    public void apply(Draft draft, Optional<Object> value) {
        value.ifPresentOrElse(enabled -> draft.set(key, enabled.toString()), () -> draft.unset(key));
    }

    /** Other engines have further values, which are shown among the extra properties. */
    @Override
    public Optional<Object> describe(TableHeader header) {
        return header.configuration().flag(key).map(Object.class::cast);
    }
}
