/** JSON objects as rows, whether they follow each other or lie in one array. Jackson does the parsing. */
package dev.sluice.datafile.text.json;
