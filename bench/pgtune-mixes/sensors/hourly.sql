\set minute random(0, 9000)
SELECT minute / 60, avg(celsius), max(humidity) FROM readings
WHERE minute BETWEEN :minute AND :minute + 720 GROUP BY 1 ORDER BY 1;
