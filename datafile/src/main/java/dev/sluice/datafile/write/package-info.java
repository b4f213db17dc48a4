/**
 * Writes rows as data files, change files and deletion vectors, and describes them as actions. Every file gets a new
 * name, and none belongs to the table until a caller commits it.
 */
package dev.sluice.datafile.write;
