package dev.sluice.log.deletionvector;

import dev.sluice.log.action.DeletionVectorDescriptor;
import dev.sluice.log.text.Z85;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.OptionalInt;

/** Deletion vectors that have no file. */
public final class InlineVectors {
    private InlineVectors() {}

    public static DeletionVectorDescriptor describe(DeletionVector vector) {
        byte[] bytes = BitmapFormat.serialize(vector);
        byte[] padded = Arrays.copyOf(bytes, Math.ceilDiv(bytes.length, Integer.BYTES) * Integer.BYTES);
        return new DeletionVectorDescriptor(
                "i", Z85.encode(ByteBuffer.wrap(padded)), OptionalInt.empty(), bytes.length, vector.cardinality());
    }
}
