package dev.sluice.producttests;

import dev.sluice.producttests.services.DeltaRs;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Each operation of delta-rs takes turns with Sluice's on one table. Both write checkpoints, and read the other's. The changes of delta-rs come in the rarer codecs and encodings. */
@Tag("services")
@ExtendWith(Lake.Shared.class)
final class TestDeltaRsRoundTrips {
    private final Lake lake;
    private final DeltaRs deltaRs;

    TestDeltaRsRoundTrips(Lake lake) throws IOException {
        this.lake = lake;
        this.deltaRs = new DeltaRs(lake.directory().resolve("delta-rs.log"));
    }

    @AfterEach
    void stop() {
        deltaRs.close();
    }

    @Test
    void aPartitionedTableOfDeltaRsWithAChangeFeed() {
        DeltaRsTable table = new DeltaRsTable(lake, deltaRs, true);
        table.createInDeltaRs("'region'");
        takeTurns(table);
    }

    @Test
    void aTableOfSluiceWithDeletionVectors() {
        DeltaRsTable table = new DeltaRsTable(lake, deltaRs, false);
        table.createInSluice("", true);
        takeTurns(table);
    }

    private static void takeTurns(DeltaRsTable table) {
        append(table);
        int appended = table.version();
        update(table);
        delete(table);
        merge(table);
        int merged = table.version();
        optimize(table);
        overwrite(table);
        restore(table, appended, merged);
        constrain(table);
        mergeSchema(table);
    }

    private static void append(DeltaRsTable table) {
        table.deltaRs("write(%s, mode='append')".formatted(table.arrow(items(0, 8))), rows -> rows.put(items(0, 8)));
        table.sluice("INSERT INTO $table " + table.values(items(8, 16)), rows -> rows.put(items(8, 16)));
    }

    /** The files of delta-rs then hold the types of its expressions, which are wider than the columns. */
    private static void update(DeltaRsTable table) {
        table.deltaRs(
                """
                table().update(predicate='id % 3 = 0', writer_properties=encoded('LZ4_RAW'), updates={
                'amount': 'amount + 1000', 'level': 'level + 0', 'weight': 'weight * 1.0', 'price': 'price * 1'})""", rows -> rows.update(item -> item.id() % 3 == 0, item -> item.withAmount(item.amount() + 1000)));
        table.sluice(
                "UPDATE $table SET amount = amount + 1, region = 'west' WHERE id IN (3, 4, 9)",
                rows -> rows.update(
                        item -> List.of(3, 4, 9).contains(item.id()),
                        item -> item.withAmount(item.amount() + 1).withRegion("west")));
    }

    private static void delete(DeltaRsTable table) {
        table.deltaRs(
                "table().delete('id = 1 OR id = 4', writer_properties=encoded('BROTLI'))",
                rows -> rows.delete(item -> item.id() == 1 || item.id() == 4));
        table.sluice("DELETE FROM $table WHERE amount = 1060", rows -> rows.delete(item -> item.id() == 6));
    }

    /** The merge of delta-rs matches no row under an escaped partition value, since it would not remove that file. */
    private static void merge(DeltaRsTable table) {
        table.deltaRs(
                """
                table().merge(%s, 't.id = s.id', source_alias='s', target_alias='t', writer_properties=encoded('LZ4'))
                .when_matched_delete('s.id = 12').when_matched_update({'amount': 't.amount + s.id'})
                .when_not_matched_insert_all().execute()""".formatted(table.arrow(List.of(Item.of(12), Item.of(15), Item.of(16), Item.of(17)))),
                rows -> rows.delete(item -> item.id() == 12)
                        .update(item -> item.id() == 15, item -> item.withAmount(item.amount() + 15))
                        .put(items(16, 18)));
        table.sluice(
                """
                MERGE INTO $table t USING (%s) s (%s) ON t.id = s.id
                WHEN MATCHED AND s.id = 16 THEN DELETE WHEN MATCHED THEN UPDATE SET amount = t.amount + s.id
                WHEN NOT MATCHED THEN INSERT VALUES (%s)""".formatted(table.values(items(16, 20)), Item.NAMES, Item.NAMES.replaceAll("\\w+", "s.$0")),
                rows -> rows.delete(item -> item.id() == 16)
                        .update(item -> item.id() == 17, item -> item.withAmount(item.amount() + 17))
                        .put(items(18, 20)));
    }

    /** Sluice goes first, since the optimize of delta-rs overlooks deletion vectors. */
    private static void optimize(DeltaRsTable table) {
        table.sluice("ALTER TABLE $table EXECUTE optimize", _ -> {});
        table.sluice("INSERT INTO $table " + table.values(items(20, 24)), rows -> rows.put(items(20, 24)));
        table.deltaRs("table().optimize.compact()", _ -> {});
        table.deltaRs("table().optimize.z_order(['amount'])", _ -> {});
    }

    private static void overwrite(DeltaRsTable table) {
        List<Item> north = List.of(Item.of(24), Item.of(28));
        table.deltaRs(
                "write(%s, mode='overwrite', predicate=\"region = 'north'\")".formatted(table.arrow(north)),
                rows -> rows.replacesFiles()
                        .delete(item -> "north".equals(item.region()))
                        .put(north));
        table.sluice("DELETE FROM $table WHERE region IS NULL", rows -> rows.delete(item -> item.region() == null));
        table.deltaRs(
                "write(%s, mode='overwrite')".formatted(table.arrow(items(30, 34))),
                rows -> rows.replacesFiles().delete(_ -> true).put(items(30, 34)));
    }

    private static void restore(DeltaRsTable table, int early, int late) {
        table.sluice(
                "ALTER TABLE $table EXECUTE restore(version => %s)".formatted(early),
                rows -> rows.replacesFiles().resetTo(table.at(early)));
        table.deltaRs(
                "table().restore(%s)".formatted(late),
                rows -> rows.replacesFiles().resetTo(table.at(late)));
    }

    /** The first is stored in the dialect of delta-rs, where a quotient of whole numbers is whole. */
    private static void constrain(DeltaRsTable table) {
        table.deltaRs("table().alter.add_constraint({'thousands': 'CAST(amount AS bigint) / 1000 <= 1'})", _ -> {});
        table.sluice(
                "ALTER TABLE $table EXECUTE add_constraint(name => 'known', expression => '\"ID\" < 100')", _ -> {});
        List<Item> allowed = List.of(Item.of(40).withAmount(1999));
        table.sluice("INSERT INTO $table " + table.values(allowed), rows -> rows.put(allowed));
        table.assertBothRefuse(Item.of(41).withAmount(2000), "thousands");
        table.assertBothRefuse(Item.of(100), "known");
    }

    private static void mergeSchema(DeltaRsTable table) {
        List<Item> noted = List.of(Item.of(50).withNote("new"));
        table.deltaRs(
                "write(%s, mode='append', schema_mode='merge')".formatted(table.arrow(noted)),
                rows -> rows.addNoteColumn().put(noted));
        table.sluice(
                "UPDATE $table SET note = 'old' WHERE id = 2",
                rows -> rows.update(item -> item.id() == 2, item -> item.withNote("old")));
        table.deltaRs(
                "table().update({'note': \"note || 'er'\"}, predicate='note IS NOT NULL')",
                rows -> rows.update(item -> item.note() != null, item -> item.withNote(item.note() + "er")));
    }

    private static List<Item> items(int first, int end) {
        return IntStream.range(first, end).mapToObj(Item::of).toList();
    }
}
