/** Servers, clients and timed runs. Engines take turns, and a run counts only if its answer equals the other engine's. */
package dev.sluice.benchmark.measure;
