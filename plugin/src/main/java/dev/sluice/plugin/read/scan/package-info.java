/**
 * Turns splits into pages on the workers. It reads data files and deletion vectors, never the log.
 */
package dev.sluice.plugin.read.scan;
