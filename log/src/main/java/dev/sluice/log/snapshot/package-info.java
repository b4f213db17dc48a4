/**
 * The versions of tables, held under a memory cap and checked against the log on every use. A header is read at once,
 * and files only by a scan. What is held has no file system: each call reads as its own user, and only within its
 * access scope.
 */
package dev.sluice.log.snapshot;
