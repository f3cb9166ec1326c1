\set limit random(95, 99)
SELECT d.site, count(*) FROM readings r JOIN devices d ON d.id = r.device_id
WHERE r.humidity > :limit AND r.celsius > 28 GROUP BY d.site ORDER BY 2 DESC;
