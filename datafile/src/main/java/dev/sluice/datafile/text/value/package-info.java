/** One value's characters as a number, a time or text. This runs for every value, so a misfit is a result, not an exception. */
package dev.sluice.datafile.text.value;
