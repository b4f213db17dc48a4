package dev.sluice.datafile.write;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.sluice.datafile.index.IndexDefinition;
import dev.sluice.datafile.index.IndexDefinitions;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.TableSchema;
import java.util.List;

/**
 * What sets a writer's files apart from the plain files of an insert.
 *
 * @param folder empty, or ends with a slash
 * @param extraColumns follow the table's own in each page, and get no statistics
 */
public record FileKind(String folder, List<DeltaField> extraColumns, boolean hasStatistics) {
    public static final FileKind DATA = new FileKind("", List.of(), true);
    public static final String CHANGE_TYPE = "_change_type";
    public static final FileKind CHANGES =
            new FileKind("_change_data/", List.of(new DeltaField(CHANGE_TYPE, DeltaPrimitive.STRING)), false);

    public static FileKind dataWith(List<DeltaField> extraColumns) {
        return new FileKind("", extraColumns, true);
    }

    /** The target as if the extra columns were the table's last. */
    WriteTarget extend(WriteTarget target) {
        TableSchema schema = target.schema();
        DeltaStruct columns = new DeltaStruct(
                ImmutableList.copyOf(Iterables.concat(schema.struct().fields(), extraColumns)));
        return new WriteTarget(
                new TableSchema(columns, schema.mappingMode(), schema.partitionColumnNames()),
                target.configuration(),
                target.requiredStatistics(),
                target.materializePartitionColumns(),
                target.shredsVariants());
    }

    /** Change files are never looked up by key. */
    List<IndexDefinition> indexes(WriteTarget target) {
        return hasStatistics ? IndexDefinitions.of(target.schema(), target.configuration()) : List.of();
    }
}
