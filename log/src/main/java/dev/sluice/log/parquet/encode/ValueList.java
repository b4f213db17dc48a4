package dev.sluice.log.parquet.encode;

import io.airlift.slice.SliceOutput;
import io.trino.spi.block.ValueBlock;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.schema.PrimitiveType;

/** The values of a page or of a dictionary. Lists that meet in a call are of the same type. */
sealed interface ValueList permits NumberList, BytesList {
    static ValueList of(PrimitiveType type) {
        return switch (type.getPrimitiveTypeName()) {
            case BOOLEAN, INT32, INT64, FLOAT, DOUBLE -> new NumberList(type.getPrimitiveTypeName());
            case BINARY, FIXED_LEN_BYTE_ARRAY -> new BytesList(type.getTypeLength());
            case INT96 -> throw new IllegalArgumentException("INT96 is never written");
        };
    }

    void add(ValueBlock block, int[] positions);

    void add(ValueList other, int index);

    int size();

    void truncate(int size);

    int hash(int index);

    boolean isSame(int index, ValueList other, int otherIndex);

    /** The size in the plain encoding. */
    int plainBytes();

    int plainBytes(int index);

    /** Returns the encoding that it chose, which is the plain one unless deltas are allowed. */
    Encoding write(SliceOutput output, boolean deltas);

    void addTo(Statistics<?> statistics);

    void addTo(BloomFilter filter);

    long retainedBytes();

    /** The length that an array grows to. */
    static int grown(int length, int needed) {
        return Math.max(needed, length + length / 2);
    }
}
