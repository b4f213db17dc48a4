package dev.sluice.log.parquet;

import io.airlift.slice.Slice;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Util;

/** A logical type that is newer than the Parquet library reads as its physical type. Trino's reader would fail on it. */
final class UnknownLogicalTypes {

    private static final int LENGTH_AND_MAGIC_BYTES = 8;

    private UnknownLogicalTypes() {}

    /** The footer without such types; empty if it has none. */
    static Optional<FileMetaData> removeFrom(Slice tail) throws IOException {
        int end = tail.length() - LENGTH_AND_MAGIC_BYTES;
        int length = tail.getInt(end);
        FileMetaData footer =
                Util.readFileMetaData(tail.slice(end - length, length).getInput());
        if (footer.getSchema().stream().noneMatch(UnknownLogicalTypes::isUnknown)) {
            return Optional.empty();
        }
        List<SchemaElement> leaves =
                footer.getSchema().stream().filter(SchemaElement::isSetType).toList();
        for (RowGroup group : footer.getRow_groups()) {
            for (int leaf = 0; leaf < leaves.size(); leaf++) {
                if (isUnknown(leaves.get(leaf))) {
                    dropBounds(group.getColumns().get(leaf));
                }
            }
        }
        footer.getSchema().stream().filter(UnknownLogicalTypes::isUnknown).forEach(SchemaElement::unsetLogicalType);
        return Optional.of(footer);
    }

    private static boolean isUnknown(SchemaElement element) {
        return element.isSetLogicalType() && element.getLogicalType().getSetField() == null;
    }

    /** They are in the order of the logical type. */
    private static void dropBounds(ColumnChunk chunk) {
        chunk.getMeta_data().unsetStatistics();
        chunk.unsetColumn_index_offset();
        chunk.unsetColumn_index_length();
    }
}
