\set device random(1, 2990)
INSERT INTO readings SELECT :device + n, 10001, 25, 50 FROM generate_series(1, 5) n;
