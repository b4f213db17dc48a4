package dev.sluice.log.replay;

import static com.google.common.base.Preconditions.checkArgument;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_INVALID_LOG;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_LIMIT_EXCEEDED;
import static io.airlift.slice.Slices.wrappedBuffer;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.JsonEOFException;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.io.Closeables;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.ActionKind;
import dev.sluice.log.action.ActionParser;
import dev.sluice.log.action.Seal;
import dev.sluice.log.error.Failures;
import dev.sluice.log.error.StorageException;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.segment.DamagedLogException;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.table.DeltaTable;
import io.airlift.slice.Slice;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import jakarta.annotation.Nullable;
import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Streams the actions of a commit, a compaction or a JSON checkpoint. */
public final class JsonActionReader {
    private JsonActionReader() {}

    /**
     * Passes on the actions of the wanted kinds until the consumer returns false. Beyond the first line, a change that
     * only the seal shows is noticed at the file's end.
     *
     * @return the seal of a commit that Sluice wrote
     * @throws DamagedLogException if the file is missing, truncated or malformed
     */
    public static Optional<Seal> read(
            DeltaTable table, LogFile file, Set<ActionKind> kinds, Predicate<Action> consumer) {
        try (Cursor cursor = new Cursor(table, file, kinds)) {
            Action action = cursor.next();
            while (action != null && consumer.test(action)) {
                action = cursor.next();
            }
            return cursor.sealed.seal();
        }
    }

    /** A {@link #read} to the file's end. */
    public static Optional<Seal> readAll(
            DeltaTable table, LogFile file, Set<ActionKind> kinds, Consumer<Action> consumer) {
        return read(table, file, kinds, action -> {
            consumer.accept(action);
            return true;
        });
    }

    /** The whole file. */
    public static Slice readBytes(DeltaTable table, LogFile file) {
        try (InputStream input = open(table, file)) {
            return wrappedBuffer(StorageException.request(input::readAllBytes));
        } catch (IOException e) {
            throw damaged(table, file, e);
        }
    }

    private static InputStream open(DeltaTable table, LogFile file) throws IOException {
        if (file.content().isPresent()) {
            return file.content().get().getInput();
        }
        return StorageException.request(table.open(file).asInputFile()::newStream);
    }

    private static DamagedLogException damaged(DeltaTable table, LogFile file, Exception failure) {
        table.forget(file);
        return new DamagedLogException(
                file.name(), Failures.readFailure("log file", table.logFile(file.name()), SLUICE_INVALID_LOG, failure));
    }

    private static final class Cursor implements AutoCloseable {
        private final DeltaTable table;
        private final LogFile file;
        private final Set<ActionKind> kinds;
        private final InputStream stored;
        private final SealedInput sealed;
        private final LimitedInput input;
        private final JsonParser json;
        private boolean sawAction;

        Cursor(DeltaTable table, LogFile file, Set<ActionKind> kinds) {
            this.table = table;
            this.file = file;
            this.kinds = kinds;
            try {
                stored = open(table, file);
            } catch (IOException e) {
                throw damaged(table, file, e);
            }
            try {
                sealed = SealedInput.open(stored, file);
                input = new LimitedInput(sealed.content(), table.logFile(file.name()));
                json = LogJson.MAPPER.createParser(input);
            } catch (IOException e) {
                Closeables.closeQuietly(stored);
                throw damaged(table, file, e);
            }
        }

        @Nullable
        Action next() {
            try {
                for (JsonToken token = json.nextToken(); token != null; token = json.nextToken()) {
                    checkArgument(
                            token.isStructStart() ? token == JsonToken.START_OBJECT : !token.isScalarValue(),
                            "a line is not a JSON object");
                    sawAction = true;
                    Action action = token == JsonToken.FIELD_NAME ? readMember() : null;
                    if (action != null) {
                        return action;
                    }
                }
                checkArgument(sawAction, "it is empty, so it was truncated");
                sealed.checkEnd();
                return null;
            } catch (JsonEOFException e) {
                throw damaged(
                        table,
                        file,
                        new EOFException("it is truncated in the middle of line "
                                + e.getLocation().getLineNr()));
            } catch (StreamConstraintsException e) {
                throw input.tooLarge(e.getOriginalMessage());
            } catch (IOException | IllegalArgumentException e) {
                throw damaged(
                        table,
                        file,
                        input.ended && e instanceof JsonParseException
                                ? new EOFException("it is truncated: " + Failures.reason(e))
                                : e);
            }
        }

        private @Nullable Action readMember() throws IOException {
            Optional<ActionKind> kind = ActionKind.named(json.currentName()).filter(kinds::contains);
            if (json.nextToken() == JsonToken.VALUE_NULL || kind.isEmpty()) {
                json.skipChildren();
                return null;
            }
            input.allowed = LogJson.MAX_ACTION_BYTES;
            JsonNode node = LogJson.MAPPER.readTree(json);
            input.allowed = Long.MAX_VALUE;
            return ActionParser.parse(kind.get(), node);
        }

        @Override
        public void close() {
            Closeables.closeQuietly(stored);
        }
    }

    /** Marks failures of the store, and stops an oversized action before it is in memory. */
    private static final class LimitedInput extends FilterInputStream {
        private final Location location;
        private long allowed = Long.MAX_VALUE;
        private boolean ended;

        LimitedInput(InputStream input, Location location) {
            super(input);
            this.location = location;
        }

        @Override
        public int read(byte[] buffer, int offset, int length) throws IOException {
            if (allowed < 0) {
                throw tooLarge("the limit is %s MB".formatted(LogJson.MAX_ACTION_BYTES >> 20));
            }
            int count = StorageException.request(() -> in.read(buffer, offset, length));
            ended = count < 0;
            allowed -= Math.max(count, 0);
            return count;
        }

        TrinoException tooLarge(String limit) {
            return new TrinoException(
                    SLUICE_LIMIT_EXCEEDED, "An action in %s is too large: %s".formatted(location, limit));
        }
    }
}
