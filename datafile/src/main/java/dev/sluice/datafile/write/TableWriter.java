package dev.sluice.datafile.write;

import static com.google.common.base.Preconditions.checkState;
import static io.airlift.slice.SizeOf.estimatedSizeOf;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.datafile.write.Partitioner.Part;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.schema.PartitionValues;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.storage.TableStorage;
import io.trino.spi.Page;
import io.trino.spi.PageIndexerFactory;
import io.trino.spi.TrinoException;
import io.trino.spi.type.Type;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import java.util.stream.Stream;

/** Routes rows to new data files of a table: one open file for each partition, rolled at the target size. */
public final class TableWriter {
    /** A file is measured at least this often on its way to the target size. */
    private static final int SIZE_CHECKS_PER_FILE = 8;

    private final WriterSettings settings;
    private final RowPreparer preparer;
    private final Partitioner partitioner;
    private final FileFormat format;
    private final String folder;
    private final FileNames names;
    private final CreatedFiles files;
    private final NewFileIndexes indexes;
    /** By partition values, the least recently used first. */
    private final SequencedMap<Map<String, String>, DataFileWriter> open = new LinkedHashMap<>(16, 0.75f, true);

    private final Set<Map<String, String>> usedSinceIdleCheck = new HashSet<>();
    private final List<AddFile> finished = new ArrayList<>();
    private long finishedBytes;
    private long finishedRetainedBytes;
    private boolean ended;

    /** Takes one input type for each column of the table. */
    public TableWriter(
            TableStorage storage,
            WriteTarget target,
            List<Type> inputTypes,
            WriterSettings settings,
            PageIndexerFactory pageIndexers,
            TypeMapping types) {
        this(storage, target, FileKind.DATA, inputTypes, settings, pageIndexers, types);
    }

    public TableWriter(
            TableStorage storage,
            WriteTarget target,
            FileKind kind,
            List<Type> inputTypes,
            WriterSettings settings,
            PageIndexerFactory pageIndexers,
            TypeMapping types) {
        this.settings = settings;
        this.folder = kind.folder();
        List<Type> pageTypes = Stream.concat(
                        inputTypes.stream(), kind.extraColumns().stream().map(column -> types.toTrino(column.type())))
                .toList();
        this.preparer = new RowPreparer(kind.extend(target), pageTypes, types.typeOperators());
        this.partitioner = new Partitioner(target.schema(), pageIndexers, types.typeOperators());
        this.format = new FileFormat(target, kind, settings, types.typeOperators());
        this.names = new FileNames(target, storage.fileIds());
        this.files = new CreatedFiles(storage);
        this.indexes = new NewFileIndexes(storage, target, kind, types.typeOperators());
    }

    /** Takes a page with one channel for each column of the table, in the schema's order. */
    public void write(Page page) {
        write(page, Map.of());
    }

    /** @param spelled partition values to keep as another writer spelled them, for rows that all come from one of its files */
    public void write(Page page, Map<String, String> spelled) {
        checkState(!ended, "The writer has ended");
        if (page.getPositionCount() == 0) {
            return;
        }
        // Open files go first. Otherwise one partition too many would evict each file just before its turn.
        List<Part> unopened = new ArrayList<>();
        for (Part split : partitioner.split(preparer.prepare(page))) {
            Part part = spelled.isEmpty() ? split : respell(split, spelled);
            if (open.containsKey(part.partitionValues())) {
                append(part);
            } else {
                unopened.add(part);
            }
        }
        unopened.forEach(this::append);
    }

    /** A time without a zone means the writer's zone, so writing it in UTC would move the rows for other readers. */
    private static Part respell(Part part, Map<String, String> spelled) {
        Map<String, String> values = new LinkedHashMap<>(part.partitionValues());
        values.replaceAll(
                (name, text) -> text == null ? null : requireNonNullElse(PartitionValues.text(spelled, name), text));
        return new Part(values, part.stored());
    }

    /** Closes the files that are large enough and have had no rows since the last call. */
    public void closeIdleFiles() {
        open.entrySet().stream()
                .filter(entry -> !usedSinceIdleCheck.contains(entry.getKey())
                        && entry.getValue().writtenBytes() >= settings.idleFileMinBytes())
                .map(Map.Entry::getKey)
                .toList()
                .forEach(this::close);
        usedSinceIdleCheck.clear();
    }

    /** Later rows go to new files. */
    public void closeFiles() {
        List.copyOf(open.keySet()).forEach(this::close);
    }

    /** Closes all files. On return they are durable, and a commit may name them. */
    public List<AddFile> finish() {
        checkState(!ended, "The writer has ended");
        ended = true;
        closeFiles();
        files.syncFolders();
        indexes.finish();
        return List.copyOf(finished);
    }

    /** Removes every file that this writer made, finished or not. */
    public void abort() {
        ended = true;
        List<Exception> closeFailures =
                open.values().stream().flatMap(file -> file.abandon().stream()).toList();
        open.clear();
        indexes.abort();
        try {
            files.deleteAll();
        } catch (TrinoException e) {
            closeFailures.forEach(e::addSuppressed);
            throw e;
        }
    }

    public long writtenBytes() {
        return finishedBytes
                + open.values().stream().mapToLong(DataFileWriter::writtenBytes).sum();
    }

    public long retainedBytes() {
        return finishedRetainedBytes
                + partitioner.retainedBytes()
                + indexes.retainedBytes()
                + open.values().stream()
                        .mapToLong(DataFileWriter::retainedBytes)
                        .sum();
    }

    private void append(Part part) {
        Page rows = part.stored();
        int count = rows.getPositionCount();
        long bytesPerRow = Math.max(1, rows.getSizeInBytes() / count);
        int step = Math.clamp(settings.targetFileBytes() / SIZE_CHECKS_PER_FILE / bytesPerRow, 1, count);
        for (int start = 0; start < count; start += step) {
            DataFileWriter file = fileFor(part.partitionValues());
            Page region = rows.getRegion(start, Math.min(step, count - start));
            file.write(region);
            indexes.add(file.logPath(), region);
            if (file.writtenBytes() >= settings.targetFileBytes()) {
                close(part.partitionValues());
            }
        }
    }

    private DataFileWriter fileFor(Map<String, String> partitionValues) {
        DataFileWriter file = open.get(partitionValues);
        if (file == null) {
            if (open.size() >= settings.maxOpenPartitions()) {
                close(open.firstEntry().getKey());
            }
            file = new DataFileWriter(files, format, folder + names.next(partitionValues), partitionValues);
            open.put(partitionValues, file);
        }
        usedSinceIdleCheck.add(partitionValues);
        return file;
    }

    private void close(Map<String, String> partitionValues) {
        AddFile added = open.get(partitionValues).finish();
        open.remove(partitionValues);
        usedSinceIdleCheck.remove(partitionValues);
        indexes.endFile(added);
        finished.add(added);
        finishedBytes += added.size();
        finishedRetainedBytes +=
                estimatedSizeOf(added.path()) + estimatedSizeOf(added.stats().orElseThrow());
    }
}
