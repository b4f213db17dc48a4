/** What each tier of the cache counts. */
package dev.sluice.cache.statistics;
