package dev.sluice.log.snapshot;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_INVALID_LOG;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sluice.log.action.ActionKind;
import dev.sluice.log.action.ActionParser;
import dev.sluice.log.action.ActionWriter;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.DomainMetadata;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.action.Protocol;
import dev.sluice.log.action.Seal;
import dev.sluice.log.action.SetTransaction;
import dev.sluice.log.error.Failures;
import dev.sluice.log.error.StorageException;
import dev.sluice.log.features.TableConfiguration;
import dev.sluice.log.files.LiveChunk;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.replay.LoggedCommit;
import dev.sluice.log.segment.DamagedLogException;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.segment.LogSegment;
import dev.sluice.log.table.DeltaTable;
import io.trino.spi.TrinoException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * What {@code N.crc} says of a version. One that is damaged, or breaks the protocol's rules for it, says nothing.
 *
 * @param sealed whether Sluice wrote it
 */
public record VersionChecksum(
        Counts counts,
        boolean sealed,
        Optional<String> transactionId,
        Optional<Metadata> metadata,
        Optional<Protocol> protocol,
        List<SetTransaction> transactions,
        List<DomainMetadata> domains) {
    public static final String TRANSACTION_ID = "txnId";
    public static final String FILES = "numFiles";
    public static final String BYTES = "tableSizeBytes";
    /** The live rows, in a member of Sluice's own that other engines ignore. */
    public static final String ROWS = "sluiceRows";

    public static final String TIME = "inCommitTimestampOpt";
    public static final String METADATA = "metadata";
    public static final String PROTOCOL = "protocol";
    public static final String TRANSACTIONS = "setTransactions";
    public static final String DOMAINS = "domainMetadata";

    /** What it says of the live files. */
    public record Counts(
            long version,
            long files,
            long bytes,
            OptionalLong deletedRows,
            OptionalLong rows,
            Optional<ChecksumFileList> listed) {
        public boolean match(FileTotals totals) {
            return files == totals.files()
                    && bytes == totals.bytes()
                    && deletedRows.orElse(totals.deletedRows()) == totals.deletedRows();
        }

        void check(DeltaTable table, LogSegment segment, LiveChunk chunk) {
            listed.flatMap(all -> all.findStranger(chunk)).ifPresent(path -> {
                throw contradiction(table, version, segment, "they differ in the data file " + path);
            });
        }

        /** @param segment the files of the log that gave the totals */
        public void check(DeltaTable table, LogSegment segment, FileTotals totals) {
            if (!match(totals)) {
                throw contradiction(
                        table,
                        version,
                        segment,
                        "it has %s, and they give %s"
                                .formatted(
                                        new FileTotals(
                                                        files,
                                                        bytes,
                                                        deletedRows.orElse(totals.deletedRows()),
                                                        OptionalLong.empty())
                                                .describe(),
                                        totals.describe()));
            }
        }
    }

    public static Optional<VersionChecksum> read(DeltaTable table, long version) {
        String name = LogFile.checksumName(version);
        try (InputStream input = StorageException.request(table.log().open(name)::newStream)) {
            return parse(version, StorageException.request(() -> input.readNBytes(LogJson.MAX_ACTION_BYTES)))
                    .filter(checksum -> checksum.sealed || !table.log().isManaged() || checksum.namesItsCommit(table));
        } catch (IOException e) {
            if (Failures.isMissing(e)) {
                return Optional.empty();
            }
            throw Failures.readFailure("log file", table.logFile(name), SLUICE_INVALID_LOG, e);
        }
    }

    /** A writer that goes around a catalog leaves checksums of commits that were never accepted. */
    private boolean namesItsCommit(DeltaTable table) {
        return transactionId.isPresent()
                && Optional.ofNullable(
                                table.log().list(version(), version()).commits().get(version()))
                        .flatMap(commit ->
                                LoggedCommit.read(table, commit).info().text(TRANSACTION_ID))
                        .equals(transactionId);
    }

    private static Optional<VersionChecksum> parse(long version, byte[] content) {
        try {
            Optional<Seal> seal = Seal.read(content);
            JsonNode json = LogJson.MAPPER.readTree(content);
            Optional<Metadata> metadata = Optional.of(json.path(METADATA))
                    .filter(JsonNode::isObject)
                    .map(node -> (Metadata) ActionParser.parse(ActionKind.METADATA, node));
            OptionalLong files = count(json, FILES);
            OptionalLong bytes = count(json, BYTES);
            // A time is for tables with in-commit timestamps only, so this one was not taken from its table.
            boolean strayTime = json.hasNonNull(TIME)
                    && metadata.filter(defined -> !new TableConfiguration(defined.configuration())
                                    .isEnabled(TableConfiguration.IN_COMMIT_TIMESTAMPS))
                            .isPresent();
            if (files.isEmpty()
                    || bytes.isEmpty()
                    || strayTime
                    || seal.filter(found -> found.version() != version).isPresent()) {
                return Optional.empty();
            }
            return Optional.of(new VersionChecksum(
                    new Counts(
                            version,
                            files.getAsLong(),
                            bytes.getAsLong(),
                            count(json, "numDeletedRecordsOpt"),
                            seal.isPresent() ? count(json, ROWS) : OptionalLong.empty(),
                            listed(json.path("allFiles"), files.getAsLong())),
                    seal.isPresent(),
                    Optional.ofNullable(json.path(TRANSACTION_ID).textValue()),
                    metadata,
                    Optional.of(json.path(PROTOCOL)).filter(JsonNode::isObject).map(node ->
                            (Protocol) ActionParser.parse(ActionKind.PROTOCOL, node)),
                    json.path(TRANSACTIONS)
                            .valueStream()
                            .map(node -> (SetTransaction) ActionParser.parse(ActionKind.TXN, node))
                            .toList(),
                    json.path(DOMAINS)
                            .valueStream()
                            .map(node -> (DomainMetadata) ActionParser.parse(ActionKind.DOMAIN_METADATA, node))
                            .toList()));
        } catch (IOException | IllegalArgumentException | TrinoException _) {
            return Optional.empty();
        }
    }

    private static Optional<ChecksumFileList> listed(JsonNode files, long count) {
        return files.isArray() && files.size() == count
                ? Optional.of(ChecksumFileList.of(files.valueStream()
                        .map(file -> (AddFile) ActionParser.parse(ActionKind.ADD, file))
                        .toList()))
                : Optional.empty();
    }

    private static OptionalLong count(JsonNode json, String field) {
        JsonNode value = json.path(field);
        return value.isIntegralNumber() && value.longValue() >= 0
                ? OptionalLong.of(value.longValue())
                : OptionalLong.empty();
    }

    public long version() {
        return counts.version();
    }

    /** Checksums may be left from an earlier table in the same place. */
    public boolean isOfTable(String tableId) {
        return metadata.filter(defined -> defined.id().equals(tableId)).isPresent();
    }

    /** Holds it against what a segment gives of everything but the files. */
    void check(DeltaTable table, LogSegment segment, HeaderBuilder header) {
        difference(header).ifPresent(part -> {
            throw contradiction(table, version(), segment, "they differ in " + part);
        });
    }

    private Optional<String> difference(HeaderBuilder header) {
        Optional<Metadata> defined = header.metadata();
        if (metadata.isPresent()
                && defined.filter(found -> HeaderBuilder.defineSameTable(found, metadata.get()))
                        .isEmpty()) {
            return Optional.of("the table's id, schema, partitioning or properties");
        }
        // Through JSON, which leaves out the features of a version that lists none.
        if (protocol.isPresent()
                && !Objects.equals(
                        protocol.map(ActionWriter::toJson), header.protocol().map(ActionWriter::toJson))) {
            return Optional.of("the protocol");
        }
        boolean batchesExpire = defined.flatMap(found ->
                        new TableConfiguration(found.configuration()).get("delta.setTransactionRetentionDuration"))
                .isPresent();
        return transactions.stream()
                .filter(batch -> !batchesExpire && !header.has(batch))
                .map(batch -> "the batch of the application " + batch.appId())
                .findFirst()
                .or(() -> domains.stream()
                        .filter(domain -> !domain.removed() && !header.has(domain))
                        .map(domain -> "the domain " + domain.domain())
                        .findFirst());
    }

    private static DamagedLogException contradiction(
            DeltaTable table, long version, LogSegment segment, String difference) {
        return DamagedLogException.contradiction(
                segment,
                "The checksum %s contradicts the log's files %s: %s. Restore the damaged one from a backup. If they are right as they are, delete the checksum and call system.flush_metadata_cache"
                        .formatted(table.logFile(LogFile.checksumName(version)), segment.describe(), difference));
    }
}
