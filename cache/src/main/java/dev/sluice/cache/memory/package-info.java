/** The cache's tier on the heap, and the share of the heap that all catalogs of a server may take together. */
package dev.sluice.cache.memory;
