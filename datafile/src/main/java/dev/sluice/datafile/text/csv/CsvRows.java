package dev.sluice.datafile.text.csv;

import static java.util.stream.Collectors.joining;

import dev.sluice.datafile.text.format.TextColumn;
import dev.sluice.datafile.text.format.TextFormat;
import dev.sluice.datafile.text.format.TextRequest;
import dev.sluice.datafile.text.json.JsonValues;
import dev.sluice.datafile.text.scan.Misfits;
import dev.sluice.datafile.text.scan.RowReader;
import dev.sluice.datafile.text.value.Misfit;
import dev.sluice.datafile.text.value.ScalarWriter;
import dev.sluice.datafile.text.value.TextValues;
import dev.sluice.datafile.text.value.ValueRules;
import io.trino.spi.block.BlockBuilder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Turns the records of a table into rows. */
final class CsvRows implements RowReader {
    private static final int ABSENT = Integer.MAX_VALUE;

    private record Output(int field, TextColumn column, ScalarWriter writer, boolean inferred) {}

    private final CsvTable table;
    private final CsvRecords records;
    private final boolean endsFile;
    private final Misfits misfits;
    private final Output[] outputs;
    private final int[] absentChannels;
    private final int[] unknownFields;
    /** Empty rows count only if one with content follows. */
    private long emptyRows;

    private boolean waiting;
    private boolean ended;

    /** @param endsFile whether the text reaches the end of the file; at a cut, a record with content follows */
    CsvRows(CsvTable table, boolean endsFile, TextFormat format, TextRequest request, Misfits misfits) {
        this.table = table;
        this.records = table.records();
        this.endsFile = endsFile;
        this.misfits = misfits;
        Map<String, Integer> fields = new LinkedHashMap<>();
        table.names().forEach(name -> fields.put(name, fields.size()));
        outputs = request.columns().stream()
                .map(column -> {
                    ValueRules rules = ValueRules.of(
                            format, table.separator(), TextFormat.path(TextFormat.ROOT, column.name()), request.zone());
                    return new Output(
                            fields.getOrDefault(TextColumn.normalize(column.name()), ABSENT),
                            column,
                            JsonValues.isNested(column.type())
                                    ? JsonValues.cells(column, format, request, misfits)
                                    : TextValues.writer(column.type(), rules),
                            rules.exact());
                })
                .toArray(Output[]::new);
        absentChannels = IntStream.range(0, outputs.length)
                .filter(channel -> outputs[channel].field() == ABSENT)
                .toArray();
        request.columns().forEach(column -> fields.remove(TextColumn.normalize(column.name())));
        fields.keySet().removeAll(request.skipped());
        unknownFields = request.ignoreUnknown()
                ? new int[0]
                : fields.values().stream().mapToInt(Integer::intValue).toArray();
    }

    @Override
    public Step next(List<BlockBuilder> columns, IntConsumer absent) {
        if (!waiting && !ended) {
            ended = !table.next();
            if (!ended && table.isSkippedLine()) {
                return Step.SKIPPED;
            }
            if (!ended && table.isEmptyRow()) {
                emptyRows++;
                return Step.SKIPPED;
            }
        }
        if (ended && (endsFile || emptyRows == 0)) {
            return Step.END;
        }
        waiting = emptyRows > 0;
        if (waiting) {
            emptyRows--;
            columns.forEach(BlockBuilder::appendNull);
        } else if (table.repeatsHeader()) {
            return Step.SKIPPED;
        } else {
            append(columns);
        }
        for (int channel : absentChannels) {
            absent.accept(channel);
        }
        return Step.ROW;
    }

    private void append(List<BlockBuilder> columns) {
        if (!table.hasRightWidth()) {
            // Its fields may have shifted, so none is put into a column.
            misfits.record(table.fields().map(Misfits::quote).collect(joining(",", "[", "]")), table.wrongWidth());
            columns.forEach(BlockBuilder::appendNull);
            return;
        }
        char[] text = records.text();
        int count = records.count();
        for (int channel = 0; channel < outputs.length; channel++) {
            Output output = outputs[channel];
            BlockBuilder block = columns.get(channel);
            int field = output.field();
            if (field >= count || table.isNull(field)) {
                block.appendNull();
                continue;
            }
            Misfit misfit = output.writer().write(text, records.from(field), records.to(field), block);
            if (misfit != null) {
                block.appendNull();
                reject(output, misfit);
            }
        }
        for (int field : unknownFields) {
            if (field < count && !table.isLooselyNull(field)) {
                misfits.unknown(
                        table.names().get(field),
                        Misfits.quote(records.string(field)),
                        table.hasHeader()
                                ? "If the file has no header, set header => false. "
                                : "If the file has a header, set header => true. ");
            }
        }
    }

    private void reject(Output output, Misfit misfit) {
        if (!table.isLooselyNull(output.field())) {
            String name = output.column().name();
            String value = records.string(output.field());
            misfits.value(
                    name,
                    Misfits.quote(value),
                    () -> misfit.explain(value, name, name, output.column().type(), output.inferred()));
        }
    }
}
