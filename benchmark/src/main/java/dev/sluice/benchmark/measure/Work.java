package dev.sluice.benchmark.measure;

import java.sql.SQLException;

/** What each client does in one round. The description names it if their answers differ. */
public record Work(String description, Action action) {
    public interface Action {
        Run perform(Client client) throws SQLException;
    }
}
