package dev.sluice.log.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.log.action.AddFile;
import dev.sluice.log.column.ByteStrings;
import dev.sluice.log.column.ColumnBytes;
import dev.sluice.log.column.Numbers;
import io.airlift.slice.SliceInput;
import io.airlift.slice.SliceOutput;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The distinct partitions of a chunk's files, with their values as the log spells them. */
public final class PartitionDictionary {
    // A value is stored behind a mark, since null, empty and absent must each be written back as they were.
    private static final String ABSENT = "";
    private static final String NULL = "0";
    private static final String PRESENT = "1";

    private final Numbers partitionOfFile;
    private final Numbers firstFiles;
    private final int count;
    private final Map<String, ByteStrings> values = new LinkedHashMap<>();

    PartitionDictionary(List<AddFile> files) {
        Map<Map<String, String>, Integer> ids = new LinkedHashMap<>();
        List<Integer> first = new ArrayList<>();
        long[] partitions = new long[files.size()];
        for (int position = 0; position < partitions.length; position++) {
            Integer id = ids.putIfAbsent(files.get(position).partitionValues(), ids.size());
            if (id == null) {
                first.add(position);
            }
            partitions[position] = id == null ? ids.size() - 1 : id;
        }
        List<Map<String, String>> distinct = List.copyOf(ids.keySet());
        distinct.stream()
                .flatMap(partition -> partition.keySet().stream())
                .distinct()
                .forEach(key -> values.put(key, ByteStrings.ofText(distinct, partition -> marked(partition, key))));
        this.partitionOfFile = Numbers.of(partitions);
        this.firstFiles = Numbers.of(first, Integer::longValue);
        this.count = distinct.size();
    }

    PartitionDictionary(SliceInput input) {
        this.partitionOfFile = Numbers.readFrom(input);
        this.firstFiles = Numbers.readFrom(input);
        this.count = input.readInt();
        for (int keys = input.readInt(); keys > 0; keys--) {
            values.put(new String(ColumnBytes.readBytes(input), UTF_8), ByteStrings.readFrom(input));
        }
    }

    void writeTo(SliceOutput output) {
        partitionOfFile.writeTo(output);
        firstFiles.writeTo(output);
        output.writeInt(count);
        output.writeInt(values.size());
        values.forEach((key, column) -> {
            ColumnBytes.write(output, key.getBytes(UTF_8));
            column.writeTo(output);
        });
    }

    private static String marked(Map<String, String> partition, String key) {
        String value = partition.get(key);
        if (value == null) {
            return partition.containsKey(key) ? NULL : ABSENT;
        }
        return PRESENT + value;
    }

    public int count() {
        return count;
    }

    /** Every key that any of the files has. */
    public Set<String> keys() {
        return Collections.unmodifiableSet(values.keySet());
    }

    public int partitionOf(int file) {
        return (int) partitionOfFile.get(file);
    }

    int firstFileOf(int partition) {
        return (int) firstFiles.get(partition);
    }

    public Map<String, String> values(int partition) {
        if (values.isEmpty()) {
            return Map.of();
        }
        Map<String, String> result = new LinkedHashMap<>();
        values.forEach((key, column) -> {
            String marked = column.text(partition);
            if (!marked.equals(ABSENT)) {
                result.put(key, marked.equals(NULL) ? null : marked.substring(PRESENT.length()));
            }
        });
        return Collections.unmodifiableMap(result);
    }

    long retainedBytes() {
        return partitionOfFile.retainedBytes()
                + firstFiles.retainedBytes()
                + values.values().stream().mapToLong(ByteStrings::retainedBytes).sum();
    }
}
