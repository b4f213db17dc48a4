/** Reading a range of a text file as pages, whatever its format, and what becomes of values that do not fit. */
package dev.sluice.datafile.text.scan;
