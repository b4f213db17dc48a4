package dev.sluice.plugin.handle;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MILLIS;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Locale.ENGLISH;

import com.google.common.collect.ImmutableList;
import dev.sluice.log.pruning.FileColumn;
import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaType;
import dev.sluice.log.schema.TableSchema;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.schema.VariantPath;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.type.Type;
import java.util.List;

/** A column, a field inside one, a path of a variant, or a hidden column. */
public record SluiceColumn(Role role, ColumnRef ref, Type type) implements ColumnHandle {
    public static final ImmutableList<SluiceColumn> HIDDEN = ImmutableList.of(
            hidden(Role.PATH, "$path", DeltaPrimitive.STRING, VARCHAR),
            hidden(Role.FILE_SIZE, "$file_size", DeltaPrimitive.LONG, BIGINT),
            hidden(Role.FILE_MODIFIED_TIME, "$file_modified_time", DeltaPrimitive.TIMESTAMP, TIMESTAMP_TZ_MILLIS));

    public enum Role {
        DATA,
        PARTITION,
        VARIANT_PATH,
        PATH,
        FILE_SIZE,
        FILE_MODIFIED_TIME,
        ROW_ID,
        EXACT_ROW
    }

    static SluiceColumn hidden(Role role, String name, DeltaType storedType, Type type) {
        return new SluiceColumn(role, ColumnRef.of(new DeltaField(name, storedType), ColumnMappingMode.NONE), type);
    }

    /** The table's own columns, in order. */
    public static List<SluiceColumn> visible(TableSchema schema, TypeMapping types) {
        return schema.struct().fields().stream()
                .map(field -> new SluiceColumn(
                        schema.isPartitionColumn(field) ? Role.PARTITION : Role.DATA,
                        schema.ref(field),
                        types.toTrino(field.type())))
                .toList();
    }

    /** A path into this variant. */
    public SluiceColumn at(VariantPath path, Type pathType) {
        return new SluiceColumn(Role.VARIANT_PATH, ref.at(path), pathType);
    }

    /** The name that Trino knows it by. */
    public String name() {
        return ref.displayName().toLowerCase(ENGLISH);
    }

    /** Whether all rows of a file have one value, so that the log alone settles a predicate on it. */
    public boolean isConstantInFile() {
        return role != Role.DATA && role != Role.VARIANT_PATH && role != Role.ROW_ID && role != Role.EXACT_ROW;
    }

    public FileColumn fileColumn() {
        return switch (role) {
            case DATA, VARIANT_PATH -> new FileColumn.Data(ref);
            case PARTITION -> new FileColumn.Partition(ref);
            case PATH -> FileColumn.Attribute.PATH;
            case FILE_SIZE -> FileColumn.Attribute.SIZE;
            case FILE_MODIFIED_TIME -> FileColumn.Attribute.MODIFICATION_TIME;
            case ROW_ID -> throw new IllegalStateException("The log knows no row ids");
            case EXACT_ROW -> throw ExactRow.notForQueries();
        };
    }

    @Override
    public String toString() {
        return name() + ":" + type.getDisplayName();
    }

    /** Whether it is none of the table's own columns. */
    public boolean isHidden() {
        return role != Role.DATA && role != Role.PARTITION;
    }
}
