CREATE TABLE lineitem AS SELECT orderkey, shipdate + INTERVAL '30' YEAR AS shipdate, quantity FROM tpch.tiny.lineitem WHERE orderkey < 100;
