CREATE TABLE events WITH (partitioned_by = ARRAY['day']) AS SELECT customer AS device, ts, day FROM orders;
