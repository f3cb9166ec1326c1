\set minute random(0, 6000)
SELECT max(mean) FROM (
    SELECT avg(celsius) AS mean FROM readings WHERE minute BETWEEN :minute AND :minute + 3500
    GROUP BY device_id, minute / 120
) AS means;
