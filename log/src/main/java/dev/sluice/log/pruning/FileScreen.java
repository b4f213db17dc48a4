package dev.sluice.log.pruning;

import io.trino.spi.predicate.TupleDomain;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/**
 * Rules files out before their entries are read, by the tests of some pruners that must all pass. It may keep files
 * that the pruners reject, so they still have the last word. Thread-safe.
 */
public final class FileScreen {
    public static final FileScreen NONE = new FileScreen(List.of());

    private final List<FilePruner> pruners;
    private final List<FileColumn> columns;

    public FileScreen(List<FilePruner> pruners) {
        this.pruners = List.copyOf(pruners);
        this.columns =
                pruners.stream().flatMap(FilePruner::rangeColumns).distinct().toList();
    }

    /** The columns whose values, or minimums and maximums, can rule a file out. */
    public List<FileColumn> columns() {
        return columns;
    }

    /** Whether those alone may rule any file out. */
    public boolean isUseful() {
        return !columns.isEmpty() || domains().isNone();
    }

    /** Clears the positions that no row can match. */
    public void narrow(FileOutline outline, BitSet candidates) {
        pruners.forEach(pruner -> pruner.screen(outline, candidates));
    }

    /** Its whole condition, if that is a domain for each column. */
    public Optional<TupleDomain<FileColumn>> asDomains() {
        return Optional.of(domains()).filter(_ -> pruners.stream().allMatch(FilePruner::hasOnlyDomains));
    }

    /** Whether each row that its pruners accept lies in some domains. */
    public boolean isWithin(TupleDomain<FileColumn> wider) {
        return wider.contains(domains());
    }

    private TupleDomain<FileColumn> domains() {
        return TupleDomain.intersect(pruners.stream().map(FilePruner::domains).toList());
    }
}
