package dev.sluice.datafile.read;

import com.google.common.collect.Iterables;
import dev.sluice.datafile.column.ColumnRead;
import dev.sluice.datafile.column.ColumnResolver;
import dev.sluice.datafile.column.Conversion;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.DeltaType;
import dev.sluice.log.schema.FieldName;
import dev.sluice.log.schema.TypeMapping;
import io.trino.parquet.Column;
import io.trino.parquet.PrimitiveField;
import io.trino.parquet.reader.ParquetReader;
import io.trino.spi.block.Block;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The requested columns in terms of what the Parquet reader returns. That reader gives each leaf out only once, so a
 * field of a struct that is requested too is taken from the struct.
 */
final class Projection {
    private final List<StoredColumn> storedColumns = new ArrayList<>();
    private final List<Channel> channels = new ArrayList<>();

    Projection(ReadRequest request, ColumnResolver resolver) {
        List<ColumnRef> columns = request.columns();
        Map<List<FieldName>, Integer> firstChannels = new HashMap<>();
        for (int channel = 0; channel < columns.size(); channel++) {
            firstChannels.putIfAbsent(columns.get(channel).path(), channel);
        }
        for (ColumnRef column : columns) {
            int outermost = IntStream.rangeClosed(1, column.path().size())
                    .mapToObj(depth -> firstChannels.get(column.path().subList(0, depth)))
                    .filter(Objects::nonNull)
                    .findFirst()
                    .orElseThrow();
            channels.add(
                    outermost == channels.size()
                            ? fromFile(column, resolver, request.types())
                            : new Channel.Derived(outermost, descend(columns.get(outermost), column)));
        }
    }

    /** In the order of the reader's channels. */
    List<StoredColumn> storedColumns() {
        return storedColumns;
    }

    List<Column> readerColumns() {
        return storedColumns.stream()
                .map(column ->
                        new Column(column.ref().displayName(), column.read().field()))
                .toList();
    }

    List<PrimitiveField> leaves() {
        return ParquetReader.getPrimitiveFields(
                storedColumns.stream().map(column -> column.read().field()).toList());
    }

    List<Channel> channels() {
        return channels;
    }

    private Channel fromFile(ColumnRef column, ColumnResolver resolver, TypeMapping types) {
        Optional<ColumnRead> read = resolver.read(column);
        if (read.isEmpty()) {
            return new Channel.Absent(types.toTrino(column.type()).createNullBlock());
        }
        storedColumns.add(new StoredColumn(column, read.get()));
        return new Channel.Stored(storedColumns.size() - 1, read.get().conversion());
    }

    private static Conversion descend(ColumnRef outer, ColumnRef inner) {
        Conversion conversion = Conversion.NONE;
        DeltaType type = outer.type();
        for (FieldName name :
                inner.path().subList(outer.path().size(), inner.path().size())) {
            List<DeltaField> fields = ((DeltaStruct) type).fields();
            int index = Iterables.indexOf(fields, field -> field.name().equals(name.name()));
            conversion = conversion.then(Conversion.toField(index));
            type = fields.get(index).type();
        }
        return conversion;
    }

    record StoredColumn(ColumnRef ref, ColumnRead read) {}

    sealed interface Channel {
        record Stored(int readerChannel, Conversion conversion) implements Channel {}

        record Derived(int channel, Conversion conversion) implements Channel {}

        record Absent(Block nullValue) implements Channel {}
    }
}
