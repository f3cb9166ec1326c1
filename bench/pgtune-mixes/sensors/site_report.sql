\set site random(1, 100)
SELECT d.model, avg(r.celsius), count(*) FROM devices d JOIN readings r ON r.device_id = d.id
WHERE d.site = :site GROUP BY d.model;
