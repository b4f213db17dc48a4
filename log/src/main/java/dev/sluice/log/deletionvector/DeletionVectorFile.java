package dev.sluice.log.deletionvector;

import com.google.common.hash.Hashing;
import com.google.common.primitives.Bytes;
import com.google.common.primitives.Ints;
import dev.sluice.log.action.DeletionVectorDescriptor;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.OptionalInt;
import java.util.UUID;

/** The content of one new file of deletion vectors, which belongs directly under the table's root. */
public final class DeletionVectorFile {
    private final UUID id;
    private final ByteArrayOutputStream content = new ByteArrayOutputStream();

    /** @param id of which the name keeps the first half */
    public DeletionVectorFile(UUID id) {
        this.id = VectorLabels.announce(id);
        content.write(DeletionVectors.FILE_VERSION);
    }

    public DeletionVectorDescriptor append(DeletionVector vector) {
        byte[] data = BitmapFormat.serialize(vector);
        int offset = content.size();
        content.writeBytes(framed(data));
        content.writeBytes(label(id, offset));

        return new DeletionVectorDescriptor(
                "u", VectorNames.encode(id), OptionalInt.of(offset), data.length, vector.cardinality());
    }

    /** The bytes that follow the vector at an offset: none, unless the file's name says that Sluice wrote it. */
    static byte[] label(UUID id, int offset) {
        return VectorLabels.areAnnounced(id)
                ? framed(BitmapFormat.serialize(VectorLabels.of(id, offset)))
                : new byte[0];
    }

    private static byte[] framed(byte[] data) {
        int checksum = Hashing.crc32().hashBytes(data).asInt();
        return Bytes.concat(Ints.toByteArray(data.length), data, Ints.toByteArray(checksum));
    }

    public String name() {
        return VectorNames.fileName(id);
    }

    public int size() {
        return content.size();
    }

    public void writeTo(OutputStream output) throws IOException {
        content.writeTo(output);
    }
}
