\set board random(1, 60)
SELECT m.country, count(*) FROM threads t JOIN posts p ON p.thread_id = t.id
JOIN members m ON m.id = p.member_id WHERE t.board = :board GROUP BY m.country;
