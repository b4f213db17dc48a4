package dev.sluice.plugin.acid;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import dev.sluice.plugin.acid.SerialStatement.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The model: it runs each transaction alone, at the moment of its commit. Under WriteSerializable, the rows of blind appends
 * that a transaction could not see may also count as added after it.
 */
final class SerialHistory {
    private final boolean serializable;
    private final List<Version> versions = new ArrayList<>(List.of(new Version(List.of(), false, false)));

    private record Version(List<Row> rows, boolean blindAppend, boolean compaction) {}

    /** The statements of a transaction so far, which must see the version that it read and each other. */
    final class Transaction {
        private final int readVersion = latest();
        private final List<Row> seen = new ArrayList<>(rows(readVersion));
        private final List<SerialStatement> statements = new ArrayList<>();
        private final List<Long> results = new ArrayList<>();

        /** Returns the number that the client must see. */
        long run(SerialStatement statement) {
            statements.add(statement);
            results.add(statement.effect().applyAsLong(seen));
            return results.getLast();
        }

        boolean changesRows() {
            return !HashMultiset.create(seen).equals(HashMultiset.create(rows(readVersion)));
        }

        void commit() {
            List<Row> rows = new ArrayList<>(rows(latest()));
            List<Row> later = new ArrayList<>();
            for (int version = readVersion + 1; version <= latest(); version++) {
                if (!serializable && versions.get(version).blindAppend()) {
                    for (Row row : added(version)) {
                        if (rows.remove(row)) {
                            later.add(row);
                        }
                    }
                }
            }
            assertThat(statements.stream()
                            .map(statement -> statement.effect().applyAsLong(rows))
                            .toList())
                    .as("the results in a serial run")
                    .isEqualTo(results);
            rows.addAll(later);
            boolean blind = statements.stream().allMatch(statement -> statement.kind() == SerialStatement.Kind.APPEND);
            versions.add(new Version(rows, blind, false));
        }

        /** Whether a later version has added or taken away a row that matters to it. */
        boolean hasReasonToFail() {
            return Stream.iterate(readVersion + 1, version -> version <= latest(), version -> version + 1)
                    .flatMap(version -> Stream.concat(added(version).stream(), removed(version).stream()))
                    .anyMatch(row -> statements.stream()
                            .anyMatch(statement -> statement.reads().test(row)));
        }

        boolean wasOvertaken() {
            return latest() > readVersion;
        }
    }

    SerialHistory(boolean serializable) {
        this.serializable = serializable;
    }

    Transaction begin() {
        return new Transaction();
    }

    void compact() {
        versions.add(new Version(rows(latest()), false, true));
    }

    boolean wasCompactedAfter(int version) {
        return versions.stream().skip(version + 1L).anyMatch(Version::compaction);
    }

    int latest() {
        return versions.size() - 1;
    }

    List<Row> rows(int version) {
        return versions.get(version).rows();
    }

    Multiset<Row> added(int version) {
        return Multisets.difference(HashMultiset.create(rows(version)), HashMultiset.create(rows(version - 1)));
    }

    Multiset<Row> removed(int version) {
        return Multisets.difference(HashMultiset.create(rows(version - 1)), HashMultiset.create(rows(version)));
    }
}
