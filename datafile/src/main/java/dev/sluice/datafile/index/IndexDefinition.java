package dev.sluice.datafile.index;

import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.FieldName;

/** @param falsePositiveRate for new Bloom filters; each stored one knows its own shape */
public record IndexDefinition(IndexKind kind, ColumnRef column, boolean byFieldId, double falsePositiveRate) {
    /** All that decides which keys a file yields. A rename keeps it; a new column, or a new form of key, does not. */
    String identity() {
        FieldName field = column.path().getFirst();
        return "%s/%s/%s/%s"
                .formatted(
                        kind.label(),
                        Keys.form(column.type()).orElseThrow(),
                        byFieldId ? Integer.toString(field.id().orElse(-1)) : "",
                        field.physicalName());
    }

    /** How the names of its segments start. */
    String prefix() {
        return kind.label() + "-" + SegmentStore.digest(identity()) + "-";
    }
}
