/**
 * The change feed: which rows of which files each version changed. A range is checked whole before any of it is
 * passed on, and changes that the log cannot tell are refused, never guessed.
 */
package dev.sluice.log.changes;
