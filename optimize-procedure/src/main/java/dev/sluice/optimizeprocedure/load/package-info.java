/**
 * What {@code copy_into} has loaded, what it still has to load, and how a file's columns become the table's. The record
 * of loaded files changes only with a commit.
 */
package dev.sluice.optimizeprocedure.load;
