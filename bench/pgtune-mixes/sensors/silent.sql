\set minute random(0, 9000)
SELECT count(*) FROM devices d WHERE d.model < 4 AND NOT EXISTS (
    SELECT FROM readings r WHERE r.device_id = d.id AND r.minute BETWEEN :minute AND :minute + 300);
