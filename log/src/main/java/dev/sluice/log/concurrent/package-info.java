/** Spreads one job over threads. A job bounds its own tasks, and ends only when all of them have. */
package dev.sluice.log.concurrent;
