package dev.sluice.optimizeprocedure.source;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.common.base.Suppliers;
import dev.sluice.datafile.read.DataFileRange;
import dev.sluice.datafile.read.DataFileReader;
import dev.sluice.datafile.read.ReadRequest;
import dev.sluice.datafile.text.format.TextRequest;
import dev.sluice.log.deletionvector.DeletionVector;
import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.optimizeprocedure.convert.PartitionFolder;
import dev.sluice.optimizeprocedure.convert.SourceFolder.Entry;
import io.trino.filesystem.Location;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.MemoryContext;
import io.trino.spi.type.TypeUtils;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/**
 * Reads parts. A column comes from the file, or else from a {@code column=value} folder, or else from its default.
 *
 * @param columns those that the files may fill, as the parts were cut for
 * @param defaults by a column's name, gives so many values
 * @param zone that of a time in text that names none
 */
public record SourceReader(Source source, DeltaStruct columns, Map<String, IntFunction<Block>> defaults, ZoneId zone) {
    /** @param wanted the channels: any of the columns, of the request's own, and of those that only folders give */
    public ConnectorPageSource open(SourcePart part, List<DeltaField> wanted, MemoryContext memory) {
        SourceRequest request = source.request();
        Map<String, IntFunction<Block>> absent = absent(source.folder().locate(part.file()), wanted);
        Set<String> names = new HashSet<>();
        wanted.forEach(column -> names.add(column.name()));
        // The rescued data is the same whichever other columns a query takes.
        boolean wantsRescued = wanted.stream().anyMatch(request::takesRescuedData);
        List<DeltaField> read = columns.fields().stream()
                .filter(column -> wantsRescued || names.contains(column.name()))
                .toList();
        Opened opened =
                part.text().isPresent() ? openText(part, read, absent, memory) : openParquet(part, read, memory);
        return new SourcePages(
                opened.pages(),
                wanted.stream()
                        .map(column -> request.takesRescuedData(column)
                                ? opened.rescued()
                                : Optional.ofNullable(opened.columns().get(column.name()))
                                        .orElseGet(() -> filled(column, absent)))
                        .toList());
    }

    private record Opened(
            ConnectorPageSource pages, Map<String, Function<Page, Block>> columns, Function<Page, Block> rescued) {}

    private Map<String, IntFunction<Block>> absent(Location file, List<DeltaField> wanted) {
        Map<String, IntFunction<Block>> absent = new HashMap<>(defaults);
        List<PartitionFolder> folders = PartitionFolder.along(file.path());
        for (DeltaField column : wanted) {
            if (source.request().takesFileName(column)) {
                absent.put(
                        column.name(), repeat(() -> TypeUtils.writeNativeValue(VARCHAR, utf8Slice(file.toString()))));
            } else if (FolderColumns.find(folders, column).isPresent()) {
                absent.put(column.name(), repeat(() -> new FolderColumns(source.types(), zone).value(file, column)));
            }
        }
        return absent;
    }

    /** Lazily, since a folder's value need not be valid if the file has the column itself. */
    private static IntFunction<Block> repeat(Supplier<Block> value) {
        Supplier<Block> once = Suppliers.memoize(value::get);
        return count -> RunLengthEncodedBlock.create(once.get(), count);
    }

    private Function<Page, Block> filled(DeltaField column, Map<String, IntFunction<Block>> absent) {
        IntFunction<Block> values =
                absent.getOrDefault(column.name(), repeat(source.types().toTrino(column.type())::createNullBlock));
        return page -> values.apply(page.getPositionCount());
    }

    private Opened openText(
            SourcePart part, List<DeltaField> read, Map<String, IntFunction<Block>> absent, MemoryContext memory) {
        SourcePart.Text text = part.text().orElseThrow();
        Map<String, Function<Page, Block>> channels = new HashMap<>();
        for (DeltaField column : read) {
            int channel = channels.size();
            channels.put(column.name(), page -> page.getBlock(channel));
        }
        Set<String> skipped = new HashSet<>();
        columns.fields().stream()
                .map(DeltaField::name)
                .filter(name -> !channels.containsKey(name))
                .forEach(skipped::add);
        TextRequest request = new TextRequest(
                source.textColumns(read),
                skipped,
                source.request().ignoreExtraColumns(),
                source.request().rescue(),
                zone,
                absent);
        return new Opened(
                source.asText(part.file()).orElseThrow().open(text.format(), text.range(), request, memory),
                channels,
                page -> page.getBlock(read.size()));
    }

    private Opened openParquet(SourcePart part, List<DeltaField> read, MemoryContext memory) {
        SourcePart.Parquet parquet = part.parquet().orElseThrow();
        ParquetChannels channels = new ParquetChannels(parquet.match(), columns, read, source.types());
        Entry file = part.file();
        ConnectorPageSource pages = DataFileReader.open(
                source.folder().storage().fileSystem(),
                new DataFileRange(
                        source.folder().locate(file),
                        file.size(),
                        file.modifiedMillis(),
                        part.start(),
                        part.length(),
                        DeletionVector.EMPTY,
                        OptionalLong.of(parquet.rowCount())),
                ReadRequest.of(ColumnMappingMode.NONE, channels.toRead(), source.types(), source.parquet()),
                memory);
        return new Opened(pages, channels.byColumn(), channels::rescued);
    }
}
