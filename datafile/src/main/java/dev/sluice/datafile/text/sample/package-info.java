/** What the sampled values of each column show, and the types and spellings that follow from it. */
package dev.sluice.datafile.text.sample;
