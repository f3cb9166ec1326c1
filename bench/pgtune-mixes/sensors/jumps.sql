\set minute random(0, 6000)
SELECT count(*) FROM (
    SELECT humidity - lag(humidity) OVER (PARTITION BY device_id ORDER BY celsius) AS jump
    FROM readings WHERE minute BETWEEN :minute AND :minute + 3500
) AS jumps WHERE jump > 90;
