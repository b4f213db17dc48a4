package dev.sluice.plugin.procedure.load;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_BAD_DATA;

import dev.sluice.log.action.Action;
import dev.sluice.plugin.write.Fragments;
import io.airlift.slice.Slice;
import io.trino.spi.TrinoException;
import java.util.Collection;
import java.util.List;

/** What a load handed to the workers, and what came back. */
record LoadOutcome(LoadSplits.Handed handed, List<PartReport> reports, List<Action> written) {
    static LoadOutcome of(LoadSplits.Handed handed, Collection<Slice> fragments) {
        return new LoadOutcome(handed, PartReport.among(fragments), Fragments.decode(PartReport.others(fragments)));
    }

    long rows() {
        return handed.footerRows()
                + reports.stream().mapToLong(PartReport::textRows).sum();
    }

    long rescuedRows() {
        return reports.stream().mapToLong(PartReport::rescuedRows).sum();
    }

    /** Of each file. */
    long[] checksums(int files) {
        long[] checksums = new long[files];
        reports.forEach(report -> checksums[report.file()] += report.checksum());
        return checksums;
    }

    /** A file that is recorded is never read again, so none of its rows may be missing. */
    void checkComplete(String location, long rowsWritten) {
        if (reports.size() != handed.splits()) {
            throw new TrinoException(
                    SLUICE_BAD_DATA,
                    "The files in %s have %s parts, but %s were read"
                            .formatted(location, handed.splits(), reports.size()));
        }
        if (rowsWritten != rows()) {
            throw new TrinoException(
                    SLUICE_BAD_DATA,
                    "The files in %s have %s rows, but %s were read".formatted(location, rows(), rowsWritten));
        }
    }
}
