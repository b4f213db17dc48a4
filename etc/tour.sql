--- The tour that bin/demo runs, in the schema lake.demo. A blank line ends a step. A step's "--" lines are
--- shown with it, and "--- show: PATTERN" keeps only the matching lines of its output.
--- Each step must be safe to run again, also after an interruption.

-- A schema in the catalog "lake", whose tables are Delta tables on the local disk.
CREATE SCHEMA IF NOT EXISTS lake.demo;

-- A million and a half purchases from Trino's TPC-H generator, with one file for each month and an index on the receipt.
CREATE TABLE IF NOT EXISTS purchases
WITH (partitioned_by = ARRAY['month'], bloom_filter_columns = ARRAY['receipt']) AS
SELECT orderkey AS id, to_hex(md5(to_utf8(CAST(orderkey AS varchar)))) AS receipt, orderdate AS day,
       CAST(totalprice AS decimal(12, 2)) AS price, date_trunc('month', orderdate) AS month
FROM tpch.sf1.orders;

-- The log knows the answer to this, so no data file is opened.
SELECT count(*) AS purchases, min(day) AS first_day, max(day) AS last_day FROM purchases;

-- Files are pruned before any is opened: first by partition value, then by each file's smallest and largest day.
--- show: files(InSnapshot|PrunedBy(Partition|Statistics)|Selected)
EXPLAIN ANALYZE VERBOSE
SELECT sum(price) FROM purchases WHERE month >= DATE '1995-01-01' AND day < DATE '1995-04-01';

-- A receipt could be in any file. The index knows which one holds it.
--- show: files(InSnapshot|PrunedByBloomIndex|Selected)
EXPLAIN ANALYZE VERBOSE
SELECT * FROM purchases WHERE receipt = '8F14E45FCEEA167A5A36DEDD4BEA2543';

-- A shallow clone is a table of its own that copies no data, so it is a cheap place to try things.
DROP TABLE IF EXISTS sandbox;
CALL system.clone('demo', 'purchases', 'demo', 'sandbox', 'shallow');

-- A mistake: this deletes all but the last year.
DELETE FROM sandbox WHERE month < DATE '1998-01-01';

-- Time travel still sees the rows, and the clone's source has lost nothing.
SELECT 'sandbox now' AS state, count(*) AS purchases FROM sandbox
UNION ALL SELECT 'sandbox at version 0', count(*) FROM sandbox FOR VERSION AS OF 0
UNION ALL SELECT 'the source', count(*) FROM purchases ORDER BY state DESC;

-- Restore brings the rows back, as one more commit in the table's history.
ALTER TABLE sandbox EXECUTE restore(version => 0);
SELECT version, timestamp, operation FROM "sandbox$history" ORDER BY version;
SELECT 'restored' AS state, count(*) AS purchases FROM sandbox;

-- A late batch leaves a small file in each month of 1998. For each table, table_health says what to run next.
INSERT INTO sandbox SELECT * FROM purchases WHERE month >= DATE '1998-01-01' AND id < 10000;
SELECT table_name, files, small_files, statement FROM system.table_health WHERE schema_name = 'demo' ORDER BY 1;

-- Maintain does whatever is due, beside any readers and writers. Here it packs the files again.
ALTER TABLE sandbox EXECUTE maintain;
SELECT 'maintained' AS state, count(*) AS files FROM "sandbox$files";

-- A materialized view stores an aggregate. After more rows have come, its refresh reads only those.
CREATE OR REPLACE MATERIALIZED VIEW sandbox_days AS SELECT day, count(*) AS purchases, sum(price) AS revenue FROM sandbox GROUP BY day;
REFRESH MATERIALIZED VIEW sandbox_days;
INSERT INTO sandbox SELECT * FROM purchases WHERE day = DATE '1998-08-02';
REFRESH MATERIALIZED VIEW sandbox_days;
SELECT mode, rows_read, reason FROM "sandbox_days$refreshes" ORDER BY version DESC LIMIT 2;

-- This query names only the table, and the view answers it.
--- show: materialized view
EXPLAIN SELECT year(day), sum(price) FROM sandbox WHERE day >= DATE '1995-01-01' GROUP BY 1;

-- To query a table of your own, whichever engine wrote it, register its folder. No file is copied or changed:
--   CALL system.register_table('demo', 'mine', 'file:///path/to/table');
--   SELECT * FROM mine LIMIT 10;
