/** The plain values that describe text files and how to read them, and the limits on such files. */
package dev.sluice.datafile.text.format;
