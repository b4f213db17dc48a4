--- The tour that bin/demo runs, in the schema lake.demo. A blank line ends a step. A step's "--" lines are
--- shown with it, and "--- show: PATTERN" keeps only the matching lines of its output.
--- Each step must be safe to run again, also after an interruption.

-- A schema in the catalog "lake", whose tables are Delta tables on the local disk.
CREATE SCHEMA IF NOT EXISTS lake.demo;

-- A partitioned table, filled from Trino's TPC-H generator in one atomic commit.
CREATE TABLE IF NOT EXISTS orders WITH (partitioned_by = ARRAY['year']) AS
SELECT orderkey, custkey, orderdate, CAST(totalprice AS decimal(12, 2)) AS price, year(orderdate) AS year
FROM tpch.tiny.orders WHERE year(orderdate) < 1998;

-- A second commit adds 1998, unless an earlier run did.
INSERT INTO orders
SELECT orderkey, custkey, orderdate, CAST(totalprice AS decimal(12, 2)), year(orderdate)
FROM tpch.tiny.orders
WHERE year(orderdate) = 1998 AND NOT EXISTS (SELECT * FROM orders WHERE year = 1998);

-- Files are pruned before any is opened: here by partition value, then by the bounds of orderdate.
--- show: files(InSnapshot|PrunedBy|Selected)
EXPLAIN ANALYZE VERBOSE
SELECT sum(price) FROM orders WHERE year >= 1995 AND orderdate < DATE '1995-04-01';

-- A second table to join with.
CREATE TABLE IF NOT EXISTS customers AS
SELECT custkey, name, mktsegment AS segment FROM tpch.tiny.customer;

-- A join of the two tables.
SELECT segment, count(*) AS orders, sum(price) AS revenue
FROM orders JOIN customers USING (custkey) GROUP BY segment ORDER BY segment;

-- Every commit is in the table's history.
SELECT version, timestamp, operation FROM "orders$history" ORDER BY version;

-- Time travel: the table as it was before the insert, and as it is now.
SELECT 'version 0' AS snapshot, count(*) AS orders, max(year) AS last_year FROM orders FOR VERSION AS OF 0
UNION ALL SELECT 'now', count(*), max(year) FROM orders ORDER BY orders;

-- The live data files, with the partition values and bounds that pruning goes by.
SELECT partition, rows, size, bounds.orderdate FROM "orders$files" ORDER BY path;

-- A deep clone is a copy of its own. A late batch gives its partitions a second, small file.
DROP TABLE IF EXISTS sales_test;
DROP TABLE IF EXISTS sales;
CALL system.clone('demo', 'orders', 'demo', 'sales');
INSERT INTO sales SELECT * FROM orders WHERE orderkey < 100;

-- Optimize packs the files again, beside any readers and writers.
ALTER TABLE sales EXECUTE optimize;
SELECT 'optimized' AS state, count(*) AS files FROM "sales$files";

-- A shallow clone, here of version 0, copies no data. Delete from it by mistake, and restore it.
CALL system.clone('demo', 'sales', 'demo', 'sales_test', 'shallow', 0);
DELETE FROM sales_test WHERE year < 1997;
ALTER TABLE sales_test EXECUTE restore(version => 0);

-- Vacuum deletes the files that optimize replaced, but for those that the clone needs. The usual retention is a week.
SET SESSION lake.vacuum_min_retention = '0s';
CALL system.vacuum('demo', 'sales', '0s');
SELECT version, operation FROM "sales$history" ORDER BY version;
SELECT 'restored' AS clone, count(*) AS orders, sum(price) AS revenue FROM sales_test;

-- To query a table of your own, whichever engine wrote it, register its folder. No file is copied or changed:
--   CALL system.register_table('demo', 'mine', 'file:///path/to/table');
--   SELECT * FROM mine LIMIT 10;
