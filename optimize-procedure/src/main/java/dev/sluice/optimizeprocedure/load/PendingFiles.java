package dev.sluice.optimizeprocedure.load;

import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Maps;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.optimizeprocedure.convert.SourceFolder;
import dev.sluice.optimizeprocedure.convert.SourceFolder.Entry;
import dev.sluice.optimizeprocedure.source.SourceListing;
import io.trino.spi.TrinoException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The files of a folder that a load is to read.
 *
 * @param skipped those that the table has loaded before
 * @param changed those of the skipped that now have other content
 * @param confirmed new entries for the record, of skipped files that had to be read to see that they are unchanged
 */
public record PendingFiles(List<Entry> files, long skipped, long changed, Map<String, LoadedFile> confirmed) {
    private static final int NAMED_FILES = 5;
    /** How much a run reads to give checksums to files that were recorded without. */
    private static final long BACKFILL_BYTES = 1 << 30;
    /** What a request for a file costs, as bytes. */
    private static final long REQUEST_BYTES = 1 << 16;

    /**
     * @param pattern must match the whole path below the folder
     * @param force whether to load every file, whatever the record says
     */
    public record Selection(Optional<String> pattern, boolean force, OnChangedFile onChanged) {}

    public static PendingFiles find(SourceFolder folder, Selection selection, Snapshot table, Parallel parallel) {
        Map<String, Entry> listed = Maps.uniqueIndex(
                SourceListing.of(folder, selection.pattern(), wanted -> hasLoaded(table, folder, wanted)),
                folder::nameOf);
        Map<String, LoadedFile> loaded = selection.force() ? Map.of() : LoadRecords.loaded(table, listed::containsKey);
        List<Entry> fresh = new ArrayList<>();
        List<Entry> changed = new ArrayList<>();
        List<Entry> doubtful = new ArrayList<>();
        long backfill = 0;
        for (Map.Entry<String, Entry> named : listed.entrySet()) {
            Entry file = named.getValue();
            LoadedFile before = loaded.get(named.getKey());
            if (before == null) {
                fresh.add(file);
            } else if (before.size() != file.size()) {
                changed.add(file);
            } else if (before.content().isEmpty()) {
                if (backfill < BACKFILL_BYTES) {
                    backfill += file.size() + REQUEST_BYTES;
                    doubtful.add(file);
                }
            } else if (before.content().get().stamp() != file.stamp()) {
                doubtful.add(file);
            }
        }

        boolean loadsChanged = selection.onChanged() == OnChangedFile.LOAD;
        Stamps.awaitSettled(
                Stream.of(fresh, doubtful, loadsChanged ? changed : List.<Entry>of())
                        .flatMap(List::stream),
                table.table().clock().instant());
        List<Long> checksums = parallel.map(doubtful, file -> FileChecksums.of(folder.storage(), file));
        Map<String, LoadedFile> confirmed = new HashMap<>();
        for (int index = 0; index < doubtful.size(); index++) {
            Entry file = doubtful.get(index);
            LoadedFile now = LoadedFile.of(file, checksums.get(index));
            if (now.hasContentOf(loaded.get(folder.nameOf(file)))) {
                confirmed.put(folder.nameOf(file), now);
            } else {
                changed.add(file);
            }
        }

        if (!changed.isEmpty() && selection.onChanged() == OnChangedFile.FAIL) {
            throw new TrinoException(
                    INVALID_PROCEDURE_ARGUMENT,
                    ("Nothing was loaded, since files have been overwritten after they were loaded: %s. "
                                    + "Pass on_changed_file => 'load' to add their new rows to the old ones, or 'skip' to leave them out")
                            .formatted(names(folder, changed)));
        }
        if (loadsChanged) {
            fresh.addAll(changed);
            fresh.sort(Comparator.comparing(Entry::path));
        }
        return new PendingFiles(
                List.copyOf(fresh), listed.size() - fresh.size(), loadsChanged ? 0 : changed.size(), confirmed);
    }

    private static boolean hasLoaded(Snapshot table, SourceFolder folder, Predicate<String> wanted) {
        return !LoadRecords.loaded(
                        table, name -> folder.pathOf(name).filter(wanted).isPresent())
                .isEmpty();
    }

    /** The record's entries for the files, given their checksums in the same order. */
    public Map<String, LoadedFile> entries(SourceFolder folder, long[] checksums) {
        Map<String, LoadedFile> entries = new HashMap<>();
        for (int index = 0; index < files.size(); index++) {
            entries.put(folder.nameOf(files.get(index)), LoadedFile.of(files.get(index), checksums[index]));
        }
        return entries;
    }

    /** For once the files have been read: rows of one content must not be recorded with the checksum of another. */
    public void checkUnchanged(SourceFolder folder) {
        List<Entry> changed = folder.changedAmong(files);
        if (!changed.isEmpty()) {
            throw new TrinoException(
                    TRANSACTION_CONFLICT,
                    "Nothing was loaded, since files were written to while they were read: %s. Run it again"
                            .formatted(names(folder, changed)));
        }
    }

    private static String names(SourceFolder folder, List<Entry> files) {
        return files.stream()
                        .limit(NAMED_FILES)
                        .map(file -> folder.locate(file).toString())
                        .collect(joining(", "))
                + (files.size() > NAMED_FILES ? " and %s more".formatted(files.size() - NAMED_FILES) : "");
    }
}
