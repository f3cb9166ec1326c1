\set device random(1, 3000)
SELECT * FROM readings WHERE device_id = :device ORDER BY minute DESC LIMIT 5;
