/**
 * The cache's tier on local disks. Each entry is sealed, and one that fails its check counts as absent. A fault of a
 * disk may cost time, but never a query.
 */
package dev.sluice.cache.disk;
