package dev.sluice.plugin.view;

import dev.sluice.log.action.DomainMetadata;
import dev.sluice.log.snapshot.TableHeader;
import io.airlift.json.JsonCodec;
import io.trino.spi.connector.SchemaTableName;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What a view's stored rows were computed from. A refresh commits it with the rows, as a metadata domain.
 *
 * @param storageVersion the version that the refresh read. Only refreshes may change rows after it
 * @param storageColumns a {@link Signatures#ofColumns signature} of the storage
 * @param startedMillis no later than the sources were read
 * @param zone the session's time zone, if the rows may depend on it
 * @param locale likewise
 * @param untracked why no one can tell whether the rows are still right, if that is so
 */
public record RefreshRecord(
        int version,
        String definitionId,
        long storageVersion,
        String storageColumns,
        long startedMillis,
        Optional<String> zone,
        Optional<String> locale,
        Optional<String> untracked,
        List<SourceTable> tables,
        List<SourceView> views) {
    public static final String DOMAIN = "sluice.materializedView";
    public static final int VERSION = 1;

    private static final JsonCodec<RefreshRecord> CODEC = JsonCodec.jsonCodec(RefreshRecord.class);

    /**
     * @param reader the user whose rights it was read with
     * @param words the names that may have meant its columns; empty if all were read
     * @param columns a signature of those columns
     * @param rows how many the version has, if its log counts them
     */
    public record SourceTable(
            SchemaTableName name,
            String reader,
            String location,
            String id,
            long version,
            Optional<Set<String>> words,
            String columns,
            Optional<Long> rows) {}

    /** @param query a {@link Signatures#ofView signature} of its definition */
    public record SourceView(SchemaTableName name, String reader, String query) {}

    /** Empty also for one that cannot be understood, which the next refresh replaces. */
    static Optional<RefreshRecord> in(TableHeader storage) {
        try {
            return Optional.ofNullable(storage.domains().get(DOMAIN))
                    .filter(domain -> !domain.removed())
                    .map(domain -> CODEC.fromJson(domain.configuration()))
                    .filter(record -> record.version() == VERSION);
        } catch (IllegalArgumentException _) {
            return Optional.empty();
        }
    }

    public DomainMetadata toDomain() {
        return new DomainMetadata(DOMAIN, CODEC.toJson(this), false);
    }
}
