/** CSV records as rows, and finding a file's separator, its header and where it can be cut. FastCSV does the parsing. */
package dev.sluice.datafile.text.csv;
