CREATE TABLE theirs WITH (location = 's3://bucket/returns') AS TABLE orders;
DROP TABLE theirs;
