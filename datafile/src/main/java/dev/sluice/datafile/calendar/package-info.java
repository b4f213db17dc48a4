/**
 * Converts the dates and times of Spark's legacy calendar to the proleptic Gregorian one. Only a file's footer says
 * which it uses.
 */
package dev.sluice.datafile.calendar;
