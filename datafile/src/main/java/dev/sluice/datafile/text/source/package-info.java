/** From a file's bytes to its characters, within the limits, and from a failure to the file and line that caused it. */
package dev.sluice.datafile.text.source;
