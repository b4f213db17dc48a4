/**
 * One run of a procedure that works on whole files: its threads, its progress, its cancellation and its way to other
 * tables. Every long loop calls {@code Job.check}, which also keeps the run's notes from expiring.
 */
package dev.sluice.optimizeprocedure.job;
