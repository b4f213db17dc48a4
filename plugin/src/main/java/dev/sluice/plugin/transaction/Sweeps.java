package dev.sluice.plugin.transaction;

import static java.util.Objects.requireNonNull;

import dev.sluice.log.storage.TableLocation;
import dev.sluice.metastore.TableEntry;
import dev.sluice.optimizeprocedure.folder.TableFolder;
import dev.sluice.optimizeprocedure.handshake.ForeignFolders;
import jakarta.annotation.Nullable;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** The catalog's tables as a search for clones found them, so that a statement about many tables lists them once. */
public final class Sweeps {
    /** A statement that runs for longer must notice new clones. */
    private static final Duration LIFE = Duration.ofMinutes(5);

    /** By how old a look at a log was allowed to be. */
    private final Map<Duration, Sweep> byLeeway = new ConcurrentHashMap<>();

    private record Sweep(List<Member> members, Instant ended) {}

    public Optional<List<Member>> recent(Duration leeway, Instant now) {
        byLeeway.values().removeIf(sweep -> !now.isBefore(sweep.ended().plus(LIFE)));
        return Optional.ofNullable(byLeeway.get(leeway)).map(Sweep::members);
    }

    public void add(Duration leeway, List<Member> members, Instant now) {
        byLeeway.put(leeway, new Sweep(members, now));
    }

    /** A table of the catalog, whose log is looked at no more than once. */
    public static final class Member {
        private final TableEntry table;
        private final String uri;
        private final TableLocation location;
        private @Nullable ForeignFolders foreign;
        /** Only until its log has been looked at, so that a large catalog's clients are not all held. */
        private @Nullable TableFolder unread;

        /** @param foreign null if the log must be looked at */
        public Member(TableEntry table, TableFolder folder, @Nullable ForeignFolders foreign) {
            this.table = table;
            this.uri = folder.uri();
            this.location = folder.location();
            this.foreign = foreign;
            this.unread = foreign == null ? folder : null;
        }

        public TableEntry table() {
            return table;
        }

        public String uri() {
            return uri;
        }

        public TableLocation location() {
            return location;
        }

        public synchronized boolean mayNeed(TableLocation source, Function<TableFolder, ForeignFolders> look) {
            if (location.equals(source)) {
                return false;
            }
            if (foreign == null) {
                foreign = look.apply(requireNonNull(unread));
                unread = null;
            }
            // A table around the source names its files by relative paths.
            return (location.contains(source) && foreign.readUpTo().isPresent())
                    || foreign.folders().stream().map(location::resolve).anyMatch(source::mayOverlap);
        }
    }
}
