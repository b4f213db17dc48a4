/**
 * Changes a table. A {@link dev.sluice.log.transaction.TableTransaction} stages operations and commits them once, and
 * nothing else writes a commit. Every rule that a commit must keep is in {@link dev.sluice.log.transaction.TableRules}.
 * What follows a commit is a {@link dev.sluice.log.transaction.CommitHook}, so this package knows none of that work.
 */
package dev.sluice.log.transaction;
