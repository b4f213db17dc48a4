package dev.sluice.plugin.read.answers;

import dev.sluice.log.files.FileChunk;
import dev.sluice.log.pruning.ColumnFacts;
import dev.sluice.plugin.handle.AnswerColumn;
import dev.sluice.plugin.read.split.AnswerSplit;
import dev.sluice.plugin.read.split.SplitCutter;
import jakarta.annotation.Nullable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One row of an answer while it is planned. Not thread-safe. */
final class Group {
    private final List<Object> key;
    private final List<AnswerColumn> aggregates;
    private final List<Tally> tallies;
    private final List<AnswerSplit.OpenFile> openFiles = new ArrayList<>();

    /** For each aggregate, the size of the largest of the files of which it should need only one. */
    private final Map<Integer, Long> oneOfEquals = new HashMap<>();

    private int filesToRead;
    private long bytesToRead;

    /** @param key native values, null for NULL */
    Group(List<Object> key, List<AnswerColumn> aggregates) {
        this.key = key;
        this.aggregates = aggregates;
        this.tallies = aggregates.stream().map(Tally::of).toList();
    }

    /** @param arguments one for each aggregate, null where it has none */
    void add(FileChunk files, List<ColumnFacts> arguments, int file) {
        for (int index = 0; index < tallies.size(); index++) {
            tallies.get(index).add(files, arguments.get(index), file);
        }
    }

    boolean isSettled() {
        return tallies.stream().allMatch(Tally::isSettled);
    }

    /** Keeps a file that may change the answer, and returns whether this is one. */
    boolean keepIfOpen(FileChunk files, List<ColumnFacts> arguments, int file, SplitCutter cutter) {
        List<AnswerSplit.Question> questions = new ArrayList<>();
        boolean certain = false;
        for (int index = 0; index < tallies.size(); index++) {
            ColumnFacts argument = arguments.get(index);
            Tally.Demand demand = tallies.get(index).demand(files, argument, file);
            if (demand != Tally.Demand.NONE) {
                questions.add(new AnswerSplit.Question(
                        index, aggregates.get(index).end().map(end -> argument.outer(file, end))));
            }
            if (demand == Tally.Demand.ONE_OF_EQUALS) {
                oneOfEquals.merge(index, files.size(file), Math::max);
            }
            certain |= demand == Tally.Demand.READ;
        }
        if (certain) {
            filesToRead++;
            bytesToRead += files.size(file);
        }
        if (!questions.isEmpty()) {
            openFiles.add(new AnswerSplit.OpenFile(cutter.whole(files, file), List.copyOf(questions)));
        }
        return !questions.isEmpty();
    }

    List<AnswerSplit.OpenFile> openFiles() {
        return openFiles;
    }

    int expectedFiles() {
        return Math.min(openFiles.size(), filesToRead + oneOfEquals.size());
    }

    long expectedBytes() {
        return bytesToRead
                + oneOfEquals.values().stream().mapToLong(Long::longValue).sum();
    }

    /** @param column the keys come first, then the aggregates */
    @Nullable
    Object known(int column) {
        return column < key.size()
                ? key.get(column)
                : tallies.get(column - key.size()).known();
    }
}
