package dev.sluice.plugin.read.rewrite;

import static dev.sluice.plugin.read.rewrite.Rewrites.assertUses;
import static dev.sluice.plugin.read.rewrite.Rewrites.assertUsesNone;
import static dev.sluice.plugin.read.rewrite.Rewrites.createFresh;
import static dev.sluice.plugin.read.rewrite.Rewrites.plan;
import static io.trino.spi.StandardErrorCode.NUMERIC_VALUE_OUT_OF_RANGE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.plugin.testing.Lake;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which queries a view answers. The doubles are quarters, whose sums do not depend on their order. */
@Tag("slow")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
final class TestRewrittenQueries {
    private final Lake lake = Lake.create();

    @BeforeAll
    void createViews() {
        lake.run("""
                CREATE TABLE t WITH (partitioned_by = ARRAY['p']) AS
                SELECT n AS id, CAST(n % 2 AS integer) AS p, ARRAY['eu', 'us', 'Asia', NULL, ''][1 + n % 5] AS region,
                    IF(n % 23 > 0, date_add('day', n % 20 * 29, DATE '1969-06-20')) AS day,
                    IF(n % 19 > 0, date_add('minute', n * 977, TIMESTAMP '1969-11-30 00:00:00.123 UTC')) AS ts,
                    IF(n % 7 > 0 AND n % 5 <> 2, CAST(n % 11 - 4 AS integer)) AS units,
                    IF(n % 6 > 0, CAST(n * 1.37 - 100 AS decimal(12, 2))) AS price,
                    CAST(n % 9 * 0.01 AS decimal(12, 2)) AS discount,
                    IF(n % 8 > 0, n / 4e0) AS weight, CAST(n / 3e0 AS real) AS ratio
                FROM UNNEST(sequence(1, 300)) t(n)""");
        createFresh(lake, "fine", """
                SELECT p, region, day, count(*) n, sum(units) su, avg(units) au, min(units) lu, max(weight) hw, sum(price) sp, avg(price) ap,
                    sum(price * (1 - discount)) net, sum(price * (1 - discount) * (1 + discount)) gross, sum(units * 2 + id) mixed,
                    avg(weight) aw, sum(weight * 0.5 - units) sw, sum(ratio) sr, sum(price + units) spu
                FROM t GROUP BY p, region, day""");
        createFresh(lake, "hourly", "SELECT date_trunc('hour', x.ts) h, count(*) n, max(id) top FROM t x GROUP BY 1");
        createFresh(lake, "calendar", "SELECT year(ts) y, EXTRACT(MONTH FROM ts) m, min(id) low FROM t GROUP BY 1, 2");
        createFresh(lake, "some", """
                SELECT region, sum(discount) d FROM t
                WHERE weight BETWEEN 2 AND 60.5 AND price > 0 AND region IN ('eu', 'us') AND day >= DATE '1970-01-01' GROUP BY region""");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT p, region, day, count(*), sum(units), avg(units), avg(price), sum(ratio) FROM t GROUP BY 1, 2, 3",
                "SELECT region, day, sum(ratio) FROM t WHERE p = 1 GROUP BY 1, 2",
                "SELECT region, count(*), count(units), sum(units), avg(units), min(units), max(weight), avg(weight), sum(weight) FROM t GROUP BY 1",
                "SELECT p, sum(price), avg(price), sum((1 - discount) * price), sum(price * (1 - discount) * (1 + discount)) FROM t GROUP BY p",
                "SELECT sum(units * 2 + id), sum(weight * 0.5 - units), sum(price + units), min(day), max(region) FROM t",
                "SELECT count(*), sum(units), avg(price), min(units) FROM t WHERE region = 'nowhere'",
                "SELECT count(*), sum(units) FROM t WHERE region = 'fr' AND p = 1 AND day = DATE '1970-01-01'",
                "SELECT day, sum(units) FROM t WHERE region = 'nowhere' GROUP BY day",
                "SELECT count(*), sum(units), avg(units) FROM t WHERE region = 'Asia'",
                "SELECT p, sum(price) FROM t WHERE (region IS NULL OR region <> 'eu') AND day < DATE '1970-03-01' GROUP BY p HAVING count(*) > 1",
                "SELECT sum(price) FROM t WHERE region LIKE '%s%' OR p = 0",
                "SELECT upper(region), sum(units) FROM t WHERE month(day) IN (1, 7) AND coalesce(region, 'x') <> 'us' GROUP BY 1",
                "SELECT year(day), quarter(day), week(day), day_of_week(day), date_trunc('week', day), date_trunc('quarter', day), sum(price) FROM t GROUP BY 1, 2, 3, 4, 5, 6",
                "SELECT count(DISTINCT region) FROM t",
                "SELECT trim(region), ltrim(rtrim(region)), substr(lower(region), 2, 1), length(region) BETWEEN 1 AND 2, starts_with(region, 'e'), count(*) FROM t GROUP BY 1, 2, 3, 4, 5",
                "SELECT regexp_like(region, '^[eu]'), region IS DISTINCT FROM 'eu', NOT (day IS NULL AND p > 0), coalesce(upper(region), 'none'), count(*) FROM t GROUP BY 1, 2, 3, 4",
                "SELECT DISTINCT region FROM t LIMIT 10",
                "SELECT * FROM (SELECT region, sum(price) FROM t GROUP BY 1) JOIN (VALUES 'eu', 'us') v(region) USING (region)",
            })
    void aFinerViewAnswers(String query) {
        assertUses(lake, "fine", query);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT date_trunc('hour', ts), max(id) FROM t GROUP BY 1",
                "SELECT CAST(ts AS date), date_trunc('month', ts), hour(ts), count(*), max(id) FROM t GROUP BY 1, 2, 3",
                "SELECT max(id), count(*) FROM t WHERE ts >= TIMESTAMP '1969-12-20 03:00:00 UTC' AND ts < TIMESTAMP '1970-02-01 05:30:00 Asia/Kolkata'",
                "SELECT max(id), count(*) FROM t WHERE CAST(ts AS date) BETWEEN DATE '1969-12-31' AND DATE '1970-01-20'",
                "SELECT max(id), count(*) FROM t WHERE ts IS NULL",
            })
    void shorterPeriodsAnswer(String query) {
        assertUses(lake, "hourly", query);
    }

    @Test
    void partsOfTheCalendarAndFilteredViewsAnswer() {
        assertUses(lake, "calendar", "SELECT month(ts), min(id) FROM t WHERE year(ts) = 1970 GROUP BY 1");
        assertUses(
                lake,
                "some",
                "SELECT sum(discount) FROM t WHERE weight BETWEEN 2 AND 60.5 AND price > 0 AND region = 'eu' AND day >= DATE '1970-01-01'");
    }

    /** Most of these scans take the filter or the expression, and then must honour it themselves. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT region, sum(price) FROM t WHERE units > 0 GROUP BY 1",
                "SELECT max(id) FROM t WHERE ts >= TIMESTAMP '1969-12-20 03:00:01 UTC' AND ts <= TIMESTAMP '1970-02-01 00:00:00 UTC'",
                "SELECT sum(discount) FROM t WHERE weight BETWEEN 2 AND 60 AND price > 0 AND region = 'eu' AND day >= DATE '1970-01-01'",
                "SELECT sum(discount) FROM t WHERE region = 'eu'",
                "SELECT sum(price * (1 + discount)) FROM t",
                "SELECT region, sum(ratio) FROM t WHERE region = 'eu' AND p = 0 AND day = DATE '1969-06-20' AND ratio < 7 GROUP BY 1",
                "SELECT region, count(*) FILTER (WHERE p = 0), sum(DISTINCT units) FROM t WHERE region > 'a' GROUP BY 1",
                "SELECT region, p, sum(units) FROM t WHERE day > DATE '1970-01-01' GROUP BY ROLLUP (region, p)",
                "SELECT price * (1 - discount) * (1 + discount), units * 2 + id, weight * 0.5 - units, price + units FROM t WHERE region IN ('eu', '')",
                "SELECT max(price * (1 - discount)), upper(region) FROM t WHERE region LIKE '%s%' OR p = 0 GROUP BY 2",
                "SELECT date_trunc('hour', ts), CAST(ts AS date), year(ts), id FROM t WHERE ts < TIMESTAMP '1970-01-05 00:00:00 UTC'",
                "SELECT id FROM t WHERE region = 'us' ORDER BY id LIMIT 3",
                "SELECT a.id, b.units FROM t a JOIN t b ON year(a.day) = year(b.day) AND a.p = b.p WHERE a.region = 'eu' AND b.region = 'us' AND b.p = 1",
            })
    void otherQueriesKeepTheirAnswers(String query) {
        assertUsesNone(lake, query);
    }

    @Test
    void aTakenFilterStillPrunes() {
        String query =
                "SELECT id FROM t WHERE abs(1) = 1 AND (p = 1 AND region = 'eu' OR p = 3 AND region = 'us') AND length(region) = 2";
        assertThat(plan(lake, query)).contains("filtered by");
        assertThat(lake.metrics(query)).containsEntry("filesSelected", 1L);
    }

    @Test
    void realsAreNotRolledUp() {
        assertThat(plan(lake, "SELECT region, sum(ratio) FROM t GROUP BY 1")).doesNotContain(Rewrites.FROM_VIEW);
    }

    @Test
    void extremesAreThoseOfTrino() {
        lake.run("""
                CREATE TABLE edge (k, g, x, big, cents) AS VALUES
                    (1, 1, nan(), 9223372036854775807, -0.01), (1, 2, 1e0, 1, -0.02), (2, 1, nan(), NULL, NULL), (3, 1, -infinity(), -5, 0.01), (3, 2, NULL, 2, 0.02)""");
        createFresh(
                lake,
                "edges",
                "SELECT k, g, min(x) l, max(x) h, sum(x) s, sum(big) b, avg(cents) c FROM edge GROUP BY k, g");
        assertUses(lake, "edges", "SELECT k, min(x), max(x), sum(x), avg(cents) FROM edge GROUP BY k");
        lake.assertFails("SELECT k, sum(big) FROM edge GROUP BY k", NUMERIC_VALUE_OUT_OF_RANGE, "overflow");
    }

    @Test
    void anEmptyTableHasItsOneRow() {
        lake.run("CREATE TABLE nothing (k integer, x bigint NOT NULL)");
        createFresh(lake, "grouped", "SELECT k, sum(x) s FROM nothing GROUP BY k");
        assertUses(lake, "grouped", "SELECT count(*), sum(x), avg(x) FROM nothing");
        assertUses(lake, "grouped", "SELECT k, sum(x) FROM nothing GROUP BY k");
        createFresh(lake, "whole", "SELECT count(*) n, min(x) l, sum(x) s FROM nothing");
        assertUses(lake, "whole", "SELECT count(x), min(x), sum(x) FROM nothing");
    }

    @Test
    void manyGroupsInManyFilesRollUp() {
        lake.run("CREATE TABLE orders AS SELECT orderkey, orderstatus, custkey FROM tpch.tiny.orders");
        lake.run(
                "CREATE MATERIALIZED VIEW each WITH (partitioned_by = ARRAY['orderstatus']) AS SELECT orderkey, orderstatus, sum(custkey) s FROM orders GROUP BY 1, 2");
        lake.run("REFRESH MATERIALIZED VIEW each");
        assertUses(
                lake,
                "each",
                "SELECT count(*), checksum((orderkey, s)) FROM (SELECT orderkey, sum(custkey) s FROM orders GROUP BY 1)");
    }
}
