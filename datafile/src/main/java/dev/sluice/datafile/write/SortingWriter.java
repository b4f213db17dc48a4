package dev.sluice.datafile.write;

import static io.trino.spi.type.BigintType.BIGINT;

import com.google.common.collect.BiMap;
import com.google.common.collect.HashBiMap;
import dev.sluice.datafile.sort.ExternalSorter;
import dev.sluice.datafile.sort.FileLayout;
import dev.sluice.datafile.sort.PageRuns;
import dev.sluice.datafile.sort.SortKey;
import dev.sluice.datafile.sort.SortSettings;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.lists.MoreLists;
import dev.sluice.log.schema.TableSchema;
import io.trino.spi.Page;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** A {@link TableWriter} that keeps the table's {@link FileLayout}. Where that asks for nothing, rows pass straight through. */
public final class SortingWriter {
    private final TableWriter writer;
    private final int[] channels;
    private final Optional<ExternalSorter> sorter;
    private final boolean closesIdleFiles;

    /** Numbers the spellings of partition values among the held rows, which carry the number in a last channel. */
    private final BiMap<Map<String, String>, Long> spellings = HashBiMap.create();

    private long currentSpelling;

    /** @param pageTypes those of the table's columns, then of the writer's extra columns */
    public SortingWriter(TableWriter writer, WriteTarget target, List<Type> pageTypes, SortSettings settings) {
        TableSchema schema = target.schema();
        FileLayout layout = FileLayout.of(schema, target.configuration());
        boolean sorts = !layout.sortedBy().isEmpty()
                || (layout.optimizeWrite() && !schema.partitionColumnNames().isEmpty());
        this.writer = writer;
        this.channels = IntStream.range(0, pageTypes.size()).toArray();
        this.sorter = sorts ? Optional.of(sorter(schema, layout, pageTypes, settings)) : Optional.empty();
        this.closesIdleFiles = !sorts && !layout.optimizeWrite();
    }

    /** With the partitions one after another, none is closed for lack of room and opened again. */
    private static ExternalSorter sorter(
            TableSchema schema, FileLayout layout, List<Type> pageTypes, SortSettings settings) {
        List<SortKey> keys = new ArrayList<>(List.of(SortKey.ascending(pageTypes.size())));
        schema.partitionColumns()
                .forEach(column ->
                        keys.add(SortKey.ascending(schema.struct().fields().indexOf(column))));
        layout.sortedBy().forEach(column -> keys.add(column.key(schema)));
        return new ExternalSorter(MoreLists.append(pageTypes, BIGINT), keys, settings);
    }

    public TableWriter files() {
        return writer;
    }

    public void write(Page page) {
        write(page, Map.of());
    }

    /** See {@link TableWriter#write(Page, Map)}. */
    public void write(Page page, Map<String, String> spelled) {
        if (sorter.isEmpty()) {
            writer.write(page, spelled);
            return;
        }
        spellings.putIfAbsent(spelled, (long) spellings.size());
        sorter.get()
                .add(page.appendColumn(
                        RunLengthEncodedBlock.create(BIGINT, spellings.get(spelled), page.getPositionCount())));
    }

    public void closeIdleFiles() {
        if (closesIdleFiles) {
            writer.closeIdleFiles();
        }
    }

    /** Later rows go to new files. */
    public void closeFiles() {
        writeHeldRows();
        writer.closeFiles();
    }

    public List<AddFile> finish() {
        writeHeldRows();
        return writer.finish();
    }

    public void abort() {
        try {
            writer.abort();
        } finally {
            sorter.ifPresent(ExternalSorter::close);
        }
    }

    public long writtenBytes() {
        return writer.writtenBytes();
    }

    public long retainedBytes() {
        return writer.retainedBytes()
                + sorter.map(ExternalSorter::retainedBytes).orElse(0L);
    }

    private void writeHeldRows() {
        if (spellings.isEmpty()) {
            return;
        }
        try (ExternalSorter held = sorter.orElseThrow()) {
            writer.inTurn(() ->
                    held.sorted().forEachRemaining(page -> PageRuns.forEach(page, channels.length, this::writeSorted)));
        }
        spellings.clear();
    }

    private void writeSorted(Page rows, long spelling) {
        if (spelling != currentSpelling) {
            // Two spellings can lead to one file, whose order would then start again.
            writer.closeFiles();
            currentSpelling = spelling;
        }
        writer.writeGrouped(rows.getColumns(channels), spellings.inverse().get(spelling));
    }
}
