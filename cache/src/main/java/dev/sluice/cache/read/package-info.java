/**
 * Reads files through the tiers, and is the only way into the cache. A key must stand for one content for ever. A
 * reader with credentials of its own gets cached bytes only after storage has let it read that file. Nothing here
 * knows of tables.
 */
package dev.sluice.cache.read;
