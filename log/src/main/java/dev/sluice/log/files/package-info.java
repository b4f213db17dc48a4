/**
 * A version's data files in memory, as immutable chunks of columns that versions share. Nothing here reaches storage.
 */
package dev.sluice.log.files;
