/**
 * Chooses the files of a log that give a version, and reads those in JSON. A file that only stands in for commits is
 * passed over when it proves damaged.
 */
package dev.sluice.log.replay;
