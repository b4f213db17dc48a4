/**
 * Inserts, and what all writes of rows share. The coordinator checks a statement and stages its operation on the
 * transaction; workers write the files and report them as fragments. Nothing here commits by itself.
 */
package dev.sluice.plugin.write;
