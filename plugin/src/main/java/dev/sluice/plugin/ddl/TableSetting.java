package dev.sluice.plugin.ddl;

import dev.sluice.log.definition.Draft;
import dev.sluice.log.schema.FieldPath;
import dev.sluice.log.snapshot.TableHeader;
import io.trino.spi.session.PropertyMetadata;
import java.util.Optional;
import java.util.Set;

/** A table property that is more than a Delta key under another name. */
public interface TableSetting {
    /** Its default is null. */
    PropertyMetadata<?> property();

    /** The Delta properties that {@link #describe} stands for, which {@code SHOW CREATE TABLE} then leaves out. */
    Set<String> keys();

    /**
     * Checks a statement's value and stores it. The draft has its columns, physical names and plain properties by now.
     *
     * @param value empty for {@code DEFAULT}
     */
    void apply(Draft draft, Optional<Object> value);

    Optional<Object> describe(TableHeader header);

    /** May refuse, or take the field out of the setting. The draft still has it. */
    default void beforeDrop(Draft draft, FieldPath field) {}

    /** May refuse, or follow the change. The draft has the new type. */
    default void afterTypeChange(Draft draft, FieldPath field) {}
}
