/**
 * Which versions of a table are still promised to readers, and which files they need. When in doubt, a version counts
 * as retained.
 */
package dev.sluice.optimizeprocedure.retention;
