/** The procedures that tie a name to a table that exists, untie it, and forget what is held of it. None changes a log's versions. */
package dev.sluice.plugin.procedure.register;
