package dev.sluice.log.checksum;

import static dev.sluice.log.snapshot.VersionChecksum.TRANSACTION_ID;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.ActionKind;
import dev.sluice.log.action.ActionWriter;
import dev.sluice.log.action.Seal;
import dev.sluice.log.error.Failures;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.snapshot.FileTotals;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.snapshot.VersionChecksum;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.log.transaction.CommitNotice;
import java.io.ByteArrayInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.Collection;
import java.util.Optional;

/** The version checksum, {@code N.crc}. */
final class ChecksumFile {
    /** The lists are optional, and each is whole or absent. */
    private static final int MAX_LISTED = 100;

    private static final int SMALL_FILE_BYTES = 64 << 10;

    private ChecksumFile() {}

    /** What a commit's checksum says, if it can be read and provably belongs to the commit that is in the log. */
    static Optional<FileTotals> read(DeltaTable table, LogFile commit) {
        return VersionChecksum.read(table, commit.version())
                .filter(checksum -> checksum.transactionId()
                        .filter(id -> isCommit(table, commit.name(), id))
                        .isPresent())
                .map(checksum -> new FileTotals(
                        checksum.counts().files(),
                        checksum.counts().bytes(),
                        0,
                        checksum.counts().rows()));
    }

    /** Whether the commit in a file has a transaction id. Writers that record one put it on the first line. */
    static boolean isCommit(DeltaTable table, String fileName, String transactionId) {
        return readFirstObject(table, fileName)
                .filter(line -> transactionId.equals(line.path(ActionKind.COMMIT_INFO.logName())
                        .path(TRANSACTION_ID)
                        .textValue()))
                .isPresent();
    }

    private static Optional<JsonNode> readFirstObject(DeltaTable table, String name) {
        try (InputStream input = table.log().open(name).newStream()) {
            // A stream that is closed before its end costs an object store's client its connection.
            byte[] start = input.readNBytes(SMALL_FILE_BYTES);
            return Optional.of(
                    LogJson.MAPPER.readTree(new SequenceInputStream(new ByteArrayInputStream(start), input)));
        } catch (FileNotFoundException | JsonProcessingException _) {
            return Optional.empty();
        } catch (IOException e) {
            throw Failures.storeFailure("read", table.logFile(name), e);
        }
    }

    static String transactionId(CommitNotice commit) {
        return commit.info().text(TRANSACTION_ID).orElseThrow();
    }

    static byte[] content(CommitNotice commit, FileTotals files) {
        TableHeader header = commit.header();
        ObjectNode checksum = LogJson.newObject()
                .put(TRANSACTION_ID, transactionId(commit))
                .put(VersionChecksum.BYTES, files.bytes())
                .put(VersionChecksum.FILES, files.files())
                .put("numMetadata", 1)
                .put("numProtocol", 1);
        files.rows().ifPresent(rows -> checksum.put(VersionChecksum.ROWS, rows));
        commit.info().inCommitTimestamp().ifPresent(time -> checksum.put(VersionChecksum.TIME, time));
        // Where batches expire, which are live depends on when one asks.
        if (header.configuration().get("delta.setTransactionRetentionDuration").isEmpty()) {
            putList(
                    checksum,
                    VersionChecksum.TRANSACTIONS,
                    header.transactions().values());
        }
        putList(checksum, VersionChecksum.DOMAINS, header.domains().values());
        checksum.set(VersionChecksum.METADATA, body(header.metadata()));
        checksum.set(VersionChecksum.PROTOCOL, body(header.protocol()));
        return Seal.file(checksum, header.version(), header.metadata().id());
    }

    private static void putList(ObjectNode checksum, String name, Collection<? extends Action> actions) {
        if (actions.size() <= MAX_LISTED) {
            checksum.putArray(name)
                    .addAll(actions.stream().map(ChecksumFile::body).toList());
        }
    }

    private static JsonNode body(Action action) {
        return Iterables.getOnlyElement(ActionWriter.toJson(action));
    }
}
