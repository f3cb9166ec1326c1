SELECT setseed(0.2);
CREATE TABLE devices AS
SELECT id, 1 + floor(100 * random())::int AS site, id % 12 AS model FROM generate_series(1, 3000) id;
CREATE TABLE readings AS
SELECT 1 + floor(3000 * random())::int AS device_id, n / 20 AS minute,
       20 + 10 * random() AS celsius, 100 * random() AS humidity
FROM generate_series(1, 200000) n;
ALTER TABLE devices ADD PRIMARY KEY (id);
CREATE INDEX ON readings (device_id, minute);
CREATE INDEX ON readings (minute);
VACUUM (FREEZE, ANALYZE) devices, readings;
