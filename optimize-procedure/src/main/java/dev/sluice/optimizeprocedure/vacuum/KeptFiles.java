package dev.sluice.optimizeprocedure.vacuum;

import static io.airlift.slice.Slices.utf8Slice;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.sluice.log.storage.LogPaths;
import dev.sluice.optimizeprocedure.folder.TableFolder;
import io.airlift.slice.XxHash64;
import it.unimi.dsi.fastutil.longs.Long2LongMap;
import it.unimi.dsi.fastutil.longs.Long2LongOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.text.Normalizer;
import java.util.Locale;
import java.util.Optional;

/**
 * The files that must stay, as hashes: a collision only keeps a needless file. A file that is not where the log says
 * may be in the folder under another spelling (a link, a second mount, other escaping), so its name protects too.
 */
final class KeptFiles {
    private static final long FOUND = 0;

    private final TableFolder folder;
    private final Long2LongMap namesByPath = new Long2LongOpenHashMap();
    private final LongSet strayNames = new LongOpenHashSet();

    KeptFiles(TableFolder folder) {
        this.folder = folder;
    }

    void add(String logPath) {
        Optional<String> relative = folder.relative(logPath);
        long name = nameHash(logPath);
        long path = relative.map(KeptFiles::pathHash).orElse(0L);
        synchronized (this) {
            if (relative.isPresent()) {
                namesByPath.put(path, name);
            } else {
                strayNames.add(name);
            }
        }
    }

    /** Notes that a file is in the folder, and returns whether it is kept under this very path. */
    @CanIgnoreReturnValue
    boolean found(String path) {
        if (namesByPath.isEmpty()) {
            return false;
        }
        long hash = pathHash(path);
        namesByPath.replace(hash, FOUND);
        return namesByPath.containsKey(hash);
    }

    /** For once every file of the folder has been {@link #found}. */
    void protectStraysByName() {
        strayNames.addAll(namesByPath.values());
    }

    boolean contains(String path) {
        return (!namesByPath.isEmpty() && namesByPath.containsKey(pathHash(path)))
                || (!strayNames.isEmpty() && strayNames.contains(nameHash(path)));
    }

    static long pathHash(String path) {
        return XxHash64.hash(utf8Slice(path));
    }

    /** The same for a name however often it was escaped, and on a disk that folds letter case or accents. */
    private static long nameHash(String path) {
        String plain = LogPaths.decode(LogPaths.decode(LogPaths.decode(path)));
        return pathHash(Normalizer.normalize(TableFolder.fileName(plain), Normalizer.Form.NFC)
                        .toLowerCase(Locale.ROOT))
                | 1;
    }
}
