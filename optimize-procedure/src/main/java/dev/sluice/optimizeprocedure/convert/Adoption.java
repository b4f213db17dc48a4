package dev.sluice.optimizeprocedure.convert;

import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.sluice.datafile.column.ColumnResolver;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.action.Protocol;
import dev.sluice.log.action.UnknownFields;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.features.Protocols;
import dev.sluice.log.features.TableFeature;
import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.DeltaType;
import dev.sluice.log.schema.IndexedColumns;
import dev.sluice.log.schema.TableSchema;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.storage.LogPaths;
import io.airlift.log.Logger;
import io.trino.spi.TrinoException;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;

/** Works out the first version of a table whose data files exist already. It reads only their footers. */
public final class Adoption {
    private static final Logger LOG = Logger.get(Adoption.class);
    /** Footers are large, so only this many are held at once. */
    private static final int FILES_PER_BATCH = 200;

    private static final int FILES_PER_PROGRESS_LINE = 50 * FILES_PER_BATCH;

    private final SourceFolder folder;
    private final Footers footers;
    private final TypeMapping types;
    private final ZoneId zone;
    private final Parallel parallel;
    private final MergedDates dates;
    private final List<AddFile> adds = new ArrayList<>();
    private final Set<DeltaStruct> mergedSchemas = new HashSet<>();
    private DeltaStruct dataColumns = new DeltaStruct(List.of());
    private boolean shredded;

    public record FirstVersion(Protocol protocol, Metadata metadata, List<AddFile> files) {
        public List<Action> actions() {
            return ImmutableList.<Action>builder()
                    .add(protocol, metadata)
                    .addAll(files)
                    .build();
        }
    }

    private record Found(SourceFolder.Entry file, DeltaStruct columns, boolean shredded, FooterStatistics statistics) {}

    public Adoption(Footers footers, TypeMapping types, ZoneId zone, Parallel parallel) {
        this.zone = zone;
        this.folder = footers.folder();
        this.footers = footers;
        this.types = types;
        this.parallel = parallel;
        this.dates = new MergedDates(footers, types);
    }

    /** @param partitionedBy each a name, optionally followed by a type that {@code sqlTypes} can parse */
    public FirstVersion adopt(Optional<List<String>> partitionedBy, Function<String, DeltaType> sqlTypes, Instant now) {
        folder.checkOutsideTables(folder.location());
        List<SourceFolder.Entry> files = folder.list();
        if (files.isEmpty()) {
            throw folder.refuse("holds no Parquet files");
        }
        DeltaStruct partitioning =
                new DeltaStruct(PartitionColumns.of(folder, files.getFirst(), partitionedBy, sqlTypes));
        for (List<SourceFolder.Entry> batch : Lists.partition(files, FILES_PER_BATCH)) {
            add(parallel.map(batch, this::inspect), partitioning);
            if (adds.size() % FILES_PER_PROGRESS_LINE == 0) {
                LOG.info(
                        "Converting %s: read %s of %s footers", folder.storage().root(), adds.size(), files.size());
            }
        }
        if (dataColumns.fields().isEmpty()) {
            throw folder.refuse("has no columns but its partition columns");
        }
        dates.check(dataColumns, parallel);
        // A vacuum would later delete a file that came too late for the log.
        if (!folder.list().equals(files)) {
            throw new TrinoException(
                    TRANSACTION_CONFLICT,
                    "The files in %s changed during the conversion. Stop their writers first"
                            .formatted(folder.storage().root()));
        }
        Metadata metadata = new Metadata(
                UUID.randomUUID().toString(),
                Optional.empty(),
                Optional.empty(),
                Metadata.PARQUET,
                Map.of(),
                new DeltaStruct(ImmutableList.copyOf(Iterables.concat(dataColumns.fields(), partitioning.fields())))
                        .toJson(),
                partitioning.fields().stream().map(DeltaField::name).toList(),
                Map.of(),
                OptionalLong.of(now.toEpochMilli()),
                UnknownFields.NONE);
        return new FirstVersion(
                Protocols.lowestFor(metadata, shredded ? Set.of(TableFeature.VARIANT_SHREDDING) : Set.of()),
                metadata,
                adds);
    }

    private Found inspect(SourceFolder.Entry file) {
        return footers.inspect(file, footer -> {
            DeltaStruct columns = FileSchemas.of(footer);
            ColumnResolver resolver = new ColumnResolver(footer, ColumnMappingMode.NONE, types);
            columns.fields().forEach(column -> resolver.read(ColumnRef.of(column, ColumnMappingMode.NONE)));
            dates.note(file, footer);
            return new Found(
                    file, columns, FileSchemas.isShredded(footer.schema()), new FooterStatistics(footer, types));
        });
    }

    /** Later files only add columns and widen types, so statistics against the schema so far stay true. */
    private void add(List<Found> batch, DeltaStruct partitioning) {
        for (Found found : batch) {
            shredded |= found.shredded();
            if (mergedSchemas.add(found.columns())) {
                try {
                    dataColumns = SchemaMerge.merge(
                            dataColumns,
                            new DeltaStruct(found.columns().fields().stream()
                                    .filter(column ->
                                            partitioning.field(column.name()).isEmpty())
                                    .toList()));
                } catch (IllegalArgumentException e) {
                    throw Footers.misfit(folder.locate(found.file()), e.getMessage());
                }
            }
        }
        List<ColumnRef> indexed = IndexedColumns.select(
                new TableSchema(dataColumns, ColumnMappingMode.NONE, List.of()), Map.of(), Set.of());
        for (Found found : batch) {
            SourceFolder.Entry file = found.file();
            adds.add(AddFile.written(
                    LogPaths.encode(file.path()),
                    PartitionColumns.values(folder, file, partitioning.fields(), zone),
                    file.size(),
                    file.modifiedMillis(),
                    found.statistics().toJson(indexed)));
        }
    }
}
