package dev.sluice.cache.read;

import dev.sluice.cache.disk.DiskSettings;
import dev.sluice.cache.range.Lifetime;
import java.util.OptionalLong;

/**
 * @param memoryBytes empty for a part of the server's default share of the heap
 * @param pageBytes the most bytes in one entry on disk
 */
public record CacheSettings(DiskSettings disk, OptionalLong memoryBytes, int pageBytes, Lifetime lifetime) {}
