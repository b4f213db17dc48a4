package dev.sluice.optimizeprocedure.folder;

/** @param path below the table's root and not escaped; that of a local folder ends with a slash */
public record StoredFile(String path, long size, long modifiedMillis) {
    public boolean isFolder() {
        return path.endsWith("/");
    }
}
