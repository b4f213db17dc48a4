CREATE SCHEMA demo;
USE demo;
CREATE TABLE theirs WITH (location = 'file:///path/to/table') AS TABLE tpch.tiny.region;
DROP TABLE theirs;
