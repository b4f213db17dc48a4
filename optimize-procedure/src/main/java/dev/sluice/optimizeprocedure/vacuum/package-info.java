/**
 * Deletes the files that no retained version and no shallow clone needs. When in doubt a file stays, and what cannot be
 * read stops the vacuum before it deletes anything.
 */
package dev.sluice.optimizeprocedure.vacuum;
