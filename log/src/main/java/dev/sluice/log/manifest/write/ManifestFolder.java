package dev.sluice.log.manifest.write;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import com.google.common.escape.Escaper;
import com.google.common.escape.Escapers;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.error.Failures;
import dev.sluice.log.files.FileChunk;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.PartitionValues;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.storage.TableStorage;
import io.trino.filesystem.FileIterator;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import java.io.IOException;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** The folder {@code _symlink_format_manifest}: for each partition a Hive folder, with a list of the partition's files. */
final class ManifestFolder {
    private static final String FILE = "manifest";
    private static final String NULL_VALUE = "__HIVE_DEFAULT_PARTITION__";
    /** Exactly Hive's, since readers and other writers must come to the same folder. */
    private static final Escaper ESCAPER = hiveEscaper();

    private final TableStorage storage;
    private final Location root;
    private final Parallel parallel;

    ManifestFolder(TableStorage storage, Parallel parallel) {
        this.storage = storage;
        this.root = storage.root().appendPath("_symlink_format_manifest");
        this.parallel = parallel;
    }

    private static Escaper hiveEscaper() {
        Escapers.Builder escapes = Escapers.builder();
        IntStream.concat(IntStream.range(0, ' '), "\"#%'*/:=?\\\u007F{[]^".chars())
                .forEach(character -> escapes.addEscape((char) character, "%%%02X".formatted(character)));
        return escapes.build();
    }

    /** The path of a partition's manifest in the folder. */
    static String manifestOf(List<String> partitionColumns, Map<String, String> values) {
        return partitionColumns.stream()
                .map(column -> "%s=%s/"
                        .formatted(
                                ESCAPER.escape(column),
                                ESCAPER.escape(requireNonNullElse(
                                        Strings.emptyToNull(PartitionValues.text(values, column)), NULL_VALUE))))
                .collect(joining("", "", FILE));
    }

    boolean exists() throws IOException {
        return storage.fileSystem().directoryExists(root).orElse(false);
    }

    /**
     * Makes manifests list a version's files, and removes those of partitions that have none.
     *
     * @param only the manifests to look at; empty for all
     */
    void write(Snapshot snapshot, Optional<Set<String>> only) throws IOException {
        Map<String, Queue<String>> files = filesByManifest(
                snapshot, manifest -> only.isEmpty() || only.get().contains(manifest));
        if (snapshot.schema().partitionColumns().isEmpty()) {
            files.putIfAbsent(FILE, new ConcurrentLinkedQueue<>());
        }
        // These go first: after a change of the partition columns, a new manifest may lie below an old one's folder.
        forEach(
                Sets.difference(only.isPresent() ? only.get() : list(), files.keySet()),
                manifest -> storage.fileSystem()
                        .deleteDirectory(root.appendPath(manifest).parentDirectory()));
        forEach(files.keySet(), manifest -> storage.replace(root.appendPath(manifest), content(files.get(manifest))));
    }

    private static Map<String, Queue<String>> filesByManifest(Snapshot snapshot, Predicate<String> wanted) {
        List<String> columns = partitionColumns(snapshot);
        Map<Map<String, String>, String> manifests = new ConcurrentHashMap<>();
        Map<String, Queue<String>> paths = new ConcurrentHashMap<>();
        snapshot.scanAll(chunk -> chunk.live().stream().forEach(position -> {
            FileChunk files = chunk.files();
            String manifest =
                    manifests.computeIfAbsent(files.partitionValues(position), values -> manifestOf(columns, values));
            if (!wanted.test(manifest)) {
                return;
            }
            if (files.deletionVector(position).isPresent()) {
                throw new TrinoException(
                        NOT_SUPPORTED,
                        "%s has a deletion vector, which a manifest cannot show. Rewrite it with optimize"
                                .formatted(files.path(position)));
            }
            paths.computeIfAbsent(manifest, _ -> new ConcurrentLinkedQueue<>()).add(files.path(position));
        }));
        return paths;
    }

    static List<String> partitionColumns(Snapshot snapshot) {
        return Lists.transform(snapshot.schema().partitionColumns(), DeltaField::name);
    }

    /** Readers take each line as a Hadoop path, which is absolute and has no escapes. */
    private byte[] content(Collection<String> logPaths) {
        return logPaths.stream()
                .map(storage::resolve)
                .map(file -> storage.localPath(file).map(path -> "file:" + path).orElseGet(file::toString) + "\n")
                .sorted()
                .collect(joining())
                .getBytes(UTF_8);
    }

    private Set<String> list() throws IOException {
        Set<String> manifests = new HashSet<>();
        for (FileIterator files = storage.fileSystem().listFiles(root); files.hasNext(); ) {
            Location file = files.next().location();
            if (file.fileName().equals(FILE)) {
                manifests.add(file.path().substring(root.path().length() + 1));
            }
        }
        return manifests;
    }

    private interface Change {
        void apply(String manifest) throws IOException;
    }

    private void forEach(Set<String> manifests, Change change) {
        parallel.forEach(List.copyOf(manifests), manifest -> Failures.runUnchecked(() -> change.apply(manifest)));
    }
}
