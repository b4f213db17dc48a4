package dev.sluice.log.managed;

import dev.sluice.log.table.DefinitionChange;
import dev.sluice.log.table.Maintenance;
import dev.sluice.log.table.TableRequirements;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.Lock;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** One reader's way to a catalog, which asks only where no answer at hand will do. */
final class CatalogView {
    private final CommitCatalog catalog;
    private final Supplier<KnownState> known;
    private final AtomicReference<Optional<CatalogState>> lookedUp;
    /** Empty until the catalog has answered this reader. Only then may it use what others were told. */
    private volatile Optional<Set<Maintenance>> allowed;

    CatalogView(CommitCatalog catalog, Supplier<KnownState> known, Optional<CatalogState> lookedUp) {
        this.catalog = catalog;
        this.known = known;
        this.lookedUp = new AtomicReference<>(lookedUp);
        this.allowed = lookedUp.map(CatalogState::allowed);
    }

    /** Has every commit up to a version, or all if there are fewer. Empty for a table that is not created yet. */
    Optional<CatalogState> reaching(long version) {
        return takeLookup(_ -> true)
                .or(() -> allowed.flatMap(_ -> known.get().get()).filter(state -> state.latestVersion() >= version))
                .or(this::ask);
    }

    /** The answer of the lookup, if it is still unused, fits, and was not overtaken by a commit of this process. */
    Optional<CatalogState> takeLookup(Predicate<CatalogState> fits) {
        return lookedUp.getAndUpdate(unused -> unused.filter(fits.negate()))
                .filter(fits)
                .filter(state -> known.get().learn(state));
    }

    Optional<CatalogState> ask() {
        lookedUp.set(Optional.empty());
        Optional<CatalogState> answer = known.get().refresh(catalog::load);
        allowed = answer.map(CatalogState::allowed);
        return answer;
    }

    boolean allows(Maintenance work) {
        return allowed.or(() -> ask().map(CatalogState::allowed))
                .orElse(Set.of())
                .contains(work);
    }

    Verdict propose(StagedCommit commit, DefinitionChange change) {
        lookedUp.set(Optional.empty());
        Verdict verdict = catalog.propose(commit, change);
        if (verdict instanceof Verdict.Accepted) {
            known.get().update(state -> state.plus(commit));
        }
        return verdict;
    }

    void reportPublished(long version) {
        catalog.reportPublished(version);
        known.get().update(state -> state.publishedUpTo(version));
    }

    WinningStreak streak() {
        return known.get().streak();
    }

    Lock publishing() {
        return known.get().publishing();
    }

    TableRequirements requirements() {
        return catalog.requirements();
    }
}
