/** What constraints, generated columns and time zones demand of a statement before it writes. The rules on single rows are kept by the file writers. */
package dev.sluice.plugin.write.rules;
