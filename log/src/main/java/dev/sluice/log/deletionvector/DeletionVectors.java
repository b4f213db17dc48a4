package dev.sluice.log.deletionvector;

import static com.google.common.base.Preconditions.checkArgument;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_BAD_DATA;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_INVALID_LOG;

import com.google.common.hash.Hashing;
import dev.sluice.cache.read.CachedFile;
import dev.sluice.log.action.DeletionVectorDescriptor;
import dev.sluice.log.error.Failures;
import dev.sluice.log.error.StorageException;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.text.Z85;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;
import java.util.UUID;

/** Finds and reads the deletion vector that a descriptor names. */
public final class DeletionVectors {
    static final int FILE_VERSION = 1;
    private static final int UUID_LENGTH = 20;
    private static final int MAX_SIZE = 1 << 30;
    /** Up to this offset, fetching the file's version byte along with the vector is as cheap as not. */
    private static final int MAX_LEAD = 64 * 1024;

    private DeletionVectors() {}

    /** An error also names the data file, since a vector may have no file of its own. */
    public static DeletionVector read(TableStorage storage, DeletionVectorDescriptor descriptor, String dataFile) {
        try {
            return read(storage, descriptor);
        } catch (TrinoException e) {
            throw new TrinoException(
                    e::getErrorCode, "%s, for the data file %s".formatted(e.getRawMessage(), dataFile), e);
        }
    }

    public static DeletionVector read(TableStorage storage, DeletionVectorDescriptor descriptor) {
        Optional<Location> file = location(storage, descriptor);
        try {
            checkArgument(
                    descriptor.sizeInBytes() >= 0 && descriptor.sizeInBytes() <= MAX_SIZE,
                    "the log gives it a size of %s bytes",
                    descriptor.sizeInBytes());
            return file.isPresent()
                    ? stored(storage, file.get(), descriptor)
                    : parse(inlineBytes(descriptor), descriptor);
        } catch (IOException | RuntimeException e) {
            throw file.isPresent()
                    ? Failures.readFailure("deletion vector", file.get(), SLUICE_BAD_DATA, e)
                    : Failures.readFailure("inline deletion vector in", storage.logDirectory(), SLUICE_BAD_DATA, e);
        }
    }

    /** A file without a vector has no deleted rows. */
    public static DeletionVector read(TableStorage storage, Optional<DeletionVectorDescriptor> descriptor) {
        return descriptor.map(vector -> read(storage, vector)).orElse(DeletionVector.EMPTY);
    }

    private static DeletionVector stored(TableStorage storage, Location location, DeletionVectorDescriptor descriptor)
            throws IOException {
        CachedFile file = storage.cache()
                .open(StorageException.request(() -> storage.fileSystem().newInputFile(location)), "deletion vectors");
        try {
            return file.remember(
                    descriptor,
                    DeletionVector.class,
                    () -> parse(storedBytes(file, location, descriptor), descriptor),
                    DeletionVector::retainedSizeInBytes);
        } catch (IllegalArgumentException e) {
            file.forget();
            throw e;
        }
    }

    private static DeletionVector parse(ByteBuffer bytes, DeletionVectorDescriptor descriptor) throws IOException {
        DeletionVector vector = BitmapFormat.parse(bytes);
        checkArgument(
                vector.cardinality() == descriptor.cardinality(),
                "it holds %s rows, but the log says %s",
                vector.cardinality(),
                descriptor.cardinality());
        return vector;
    }

    /** The file that holds the vector; empty for one that is inline. */
    public static Optional<Location> location(TableStorage storage, DeletionVectorDescriptor descriptor) {
        String text = descriptor.pathOrInlineDv();
        return switch (descriptor.storageType()) {
            case "i" -> Optional.empty();
            case "p" -> Optional.of(storage.resolve(text));
            case "u" -> Optional.of(relativeLocation(storage.root(), text));
            default ->
                throw new TrinoException(
                        SLUICE_INVALID_LOG,
                        "A deletion vector has the unknown storage type '%s'".formatted(descriptor.storageType()));
        };
    }

    private static Location relativeLocation(Location root, String text) {
        try {
            int prefixLength = text.length() - UUID_LENGTH;
            checkArgument(prefixLength >= 0, "it is too short to hold a UUID");
            ByteBuffer id = Z85.decode(text.substring(prefixLength));
            Location directory = prefixLength == 0 ? root : root.appendPath(text.substring(0, prefixLength));
            return directory.appendPath(VectorNames.fileName(new UUID(id.getLong(), id.getLong())));
        } catch (IllegalArgumentException e) {
            throw new TrinoException(
                    SLUICE_INVALID_LOG,
                    "The deletion vector name '%s' is invalid: %s".formatted(text, e.getMessage()),
                    e);
        }
    }

    private static ByteBuffer inlineBytes(DeletionVectorDescriptor descriptor) {
        ByteBuffer padded = Z85.decode(descriptor.pathOrInlineDv());
        checkArgument(
                descriptor.sizeInBytes() <= padded.limit(),
                "it has %s bytes, but the log says %s",
                padded.limit(),
                descriptor.sizeInBytes());
        return padded.limit(descriptor.sizeInBytes());
    }

    /** A file is a version byte, then any number of vectors, each between its big-endian size and its CRC-32. */
    private static ByteBuffer storedBytes(CachedFile file, Location location, DeletionVectorDescriptor descriptor)
            throws IOException {
        int offset = descriptor.offset().orElse(1);
        checkArgument(offset >= 1, "the log gives it the offset %s", offset);
        int lead = offset <= MAX_LEAD ? offset : 0;
        int end = lead + Integer.BYTES + descriptor.sizeInBytes() + Integer.BYTES;
        byte[] label = VectorNames.id(location.fileName())
                .map(id -> DeletionVectorFile.label(id, offset))
                .orElse(new byte[0]);
        byte[] bytes;
        try {
            bytes = StorageException.request(() -> file.read(offset - lead, end + label.length))
                    .getBytes();
        } catch (EOFException _) {
            throw new EOFException("it ends before the %s bytes at offset %s that the log names"
                    .formatted(descriptor.sizeInBytes(), offset));
        }
        checkArgument(lead == 0 || bytes[0] == FILE_VERSION, "its format version %s is unknown", bytes[0]);

        ByteBuffer framed = ByteBuffer.wrap(bytes);
        int size = framed.getInt(lead);
        checkArgument(
                size == descriptor.sizeInBytes(),
                "it has %s bytes, but the log says %s",
                size,
                descriptor.sizeInBytes());
        int checksum =
                Hashing.crc32().hashBytes(bytes, lead + Integer.BYTES, size).asInt();
        checkArgument(checksum == framed.getInt(end - Integer.BYTES), "its checksum does not match");
        checkArgument(
                Arrays.equals(bytes, end, bytes.length, label, 0, label.length),
                "it is damaged, or was written under another name");
        return framed.slice(lead + Integer.BYTES, size);
    }
}
