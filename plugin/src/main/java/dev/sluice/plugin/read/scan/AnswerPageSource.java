package dev.sluice.plugin.read.scan;

import static io.trino.spi.type.BigintType.BIGINT;

import dev.sluice.log.bounds.OrderKey;
import dev.sluice.plugin.handle.AnswerColumn;
import dev.sluice.plugin.handle.AnswerTable;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.read.split.AnswerSplit;
import dev.sluice.plugin.read.split.AnswerSplit.OpenFile;
import dev.sluice.plugin.read.split.AnswerSplit.Question;
import dev.sluice.plugin.read.split.SluiceSplit;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.type.TypeOperators;
import jakarta.annotation.Nullable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Finishes an answer. It reads the most promising file first, and skips those that cannot beat what it has found. */
final class AnswerPageSource extends FileSequence {
    private final AnswerTable aggregation;
    private final List<Block> known;
    private final List<ColumnHandle> outputs;
    private final BiFunction<SluiceSplit, List<SluiceColumn>, ConnectorPageSource> opener;
    private final List<OpenFile> unread;
    private final List<RunningAggregate> running = new ArrayList<>();

    private List<Question> questions = List.of();
    private List<SluiceColumn> columns = List.of();

    AnswerPageSource(
            AnswerTable aggregation,
            AnswerSplit split,
            List<ColumnHandle> outputs,
            TypeOperators operators,
            BiFunction<SluiceSplit, List<SluiceColumn>, ConnectorPageSource> opener) {
        this.aggregation = aggregation;
        this.known = split.known();
        this.outputs = outputs;
        this.opener = opener;
        this.unread = new ArrayList<>(split.openFiles());
        if (!unread.isEmpty()) {
            for (AnswerColumn aggregate : aggregation.aggregates()) {
                running.add(new RunningAggregate(aggregate, known.get(indexOf(aggregate)), operators));
            }
        }
    }

    @Override
    protected Optional<ConnectorPageSource> openNext() {
        List<Predicate<Optional<OrderKey>>> openBounds =
                running.stream().map(RunningAggregate::openBounds).toList();
        Predicate<Question> isOpen =
                question -> openBounds.get(question.aggregate()).test(question.bound());
        unread.removeIf(file -> file.questions().stream().noneMatch(isOpen));
        if (unread.isEmpty()) {
            return Optional.empty();
        }
        OpenFile next = mostPromising(unread.getFirst().questions().stream()
                .filter(isOpen)
                .findFirst()
                .orElseThrow()
                .aggregate());
        unread.remove(next);
        questions = next.questions().stream().filter(isOpen).toList();
        columns = questions.stream()
                .flatMap(question -> aggregation.aggregates().get(question.aggregate()).argument().stream())
                .distinct()
                .toList();
        count("filesReadForAnswer");
        return Optional.of(opener.apply(next.file(), columns));
    }

    private OpenFile mostPromising(int aggregate) {
        return unread.stream()
                .flatMap(file -> file.questions().stream()
                        .filter(question -> question.aggregate() == aggregate)
                        .map(question -> Map.entry(question.bound(), file)))
                .min(Map.Entry.comparingByKey(running.get(aggregate).promise()))
                .orElseThrow()
                .getValue();
    }

    @Override
    protected @Nullable SourcePage onPage(SourcePage page) {
        questions.forEach(question -> running.get(question.aggregate()).add(page, columns));
        return null;
    }

    @Override
    protected SourcePage onEnd() {
        List<Block> all = new ArrayList<>(known);
        for (int index = 0; index < running.size(); index++) {
            all.set(aggregation.groupBy().size() + index, running.get(index).result());
        }
        int rows = all.getFirst().getPositionCount();
        // A group exists only if it has a row.
        int[] positions = IntStream.range(0, rows)
                .filter(row -> aggregation.groupBy().isEmpty()
                        || BIGINT.getLong(all.get(indexOf(AnswerColumn.ROW_COUNT)), row) > 0)
                .toArray();
        // Trino may leave the scan's earlier columns in the plan, though nothing uses them.
        Block[] blocks = outputs.stream()
                .map(column -> indexOf(column) < 0
                        ? RunLengthEncodedBlock.create(((SluiceColumn) column).type(), null, rows)
                        : all.get(indexOf(column)))
                .toArray(Block[]::new);
        return SourcePage.create(new Page(rows, blocks).copyPositions(positions, 0, positions.length));
    }

    private int indexOf(ColumnHandle column) {
        return column instanceof AnswerColumn aggregate
                ? aggregation.groupBy().size() + aggregation.aggregates().indexOf(aggregate)
                : aggregation.groupBy().indexOf((SluiceColumn) column);
    }
}
