package dev.sluice.datafile.index;

import static java.util.stream.Collectors.joining;

import dev.sluice.datafile.sort.OrderColumn;
import dev.sluice.log.schema.ColumnNames;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.TableSchema;
import java.util.List;

/** @param falsePositiveRate for new Bloom filters; each stored one knows its own shape */
public record IndexDefinition(IndexKind kind, ColumnRef column, boolean byFieldId, double falsePositiveRate) {
    /** All that decides which keys a file yields. A rename keeps it; a new column, or a new form of key, does not. */
    String identity() {
        List<String> names = column.physicalPath();
        // The dots between the ids, even empty ones, tell a field from a column that is named like its path.
        String ids = column.path().stream()
                .map(field -> byFieldId ? Integer.toString(field.id().orElse(-1)) : "")
                .collect(joining("."));
        return "%s/%s/%s/%s"
                .formatted(
                        kind.label(),
                        Keys.form(column.type()).orElseThrow(),
                        ids,
                        names.size() == 1 ? names.getFirst() : ColumnNames.format(List.of(names)));
    }

    /** The column or field, as a user would list it. */
    public String name(TableSchema schema) {
        return OrderColumn.ascending(column.physicalPath()).name(schema);
    }

    /** How the names of its segments start. */
    String prefix() {
        return kind.label() + "-" + SegmentStore.digest(identity()) + "-";
    }
}
