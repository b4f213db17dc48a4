/**
 * {@code UPDATE}, {@code DELETE}, {@code MERGE} and {@code TRUNCATE}. All changes to one file go to one writer, which gives
 * it a deletion vector or copies its other rows. Copied rows keep their exact types.
 */
package dev.sluice.plugin.write.merge;
