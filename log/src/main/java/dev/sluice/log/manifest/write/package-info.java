/**
 * Keeps a table's symlink manifests current: the lists of data files by which engines that do not know Delta read it.
 * They are written before the statement returns, and a failure is told to its user.
 */
package dev.sluice.log.manifest.write;
